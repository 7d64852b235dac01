// The checks that the CPU and GPU tests share. Each compares a back end with an independent calculation.

#include "tests/backend_checks.hpp"

#include <gmock/gmock.h>

#include "jobs/evaluator.hpp"
#include "jobs/taxa.hpp"
#include "tests/circular_model.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using Values = std::vector<double>;
constexpr std::array precisions{Precision::full, Precision::single};

double tolerance_of(Precision precision) { return precision == Precision::full ? 1e-10 : 2e-5; }

void expect_close(const Values& found, const Values& expected, double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_NEAR(found[i], expected[i], tolerance * (1 + std::abs(expected[i]))) << i;
}

/// Evaluates the tree (((0,1)4,3)5,2) both on an engine and by plain loops, and compares the results. Nodes 0 to 2 are
/// tips, and node 3 is given as partials.
class FourTaxa {
 public:
  FourTaxa(const Pool& devices, const Engine::Sizes& sizes)
      : sizes_(sizes), engine_(devices, sizes), tolerance_(tolerance_of(sizes.precision)) {
    engine_.set_pattern_weights(pattern_weights_);
    for (Engine::Index tip = 0; tip < 3; ++tip) set_tip(tip);
    partials_[3] = draw(sizes.categories * sizes.patterns * sizes.states);
    for (double& value : partials_[3])
      value *= sizes.precision == Precision::full ? 1e-30 : 1;  // so that they are scaled
    engine_.set_partials(3, partials_[3]);
    partials_[4] = product(propagate(0), propagate(1));
    partials_[5] = product(propagate(4), propagate(3));
    engine_.update_matrices(circle_.eigen_system(), rates_, std::vector<Engine::Index>{0, 1, 2, 3, 4}, lengths_);
  }

  void expect_unscaled_correct() {
    update({}, {});
    expect_likelihood({edge_term({})}, site_values(product(partials_[5], propagate(2))));
    expect_close(engine_.partials(5), partials_[5], tolerance_);
    EXPECT_EQ(engine_.partials(1), partials_[1]);
    expect_close(engine_.matrix(4), matrices(4), tolerance_);
  }

  void expect_scaled_correct() {
    engine_.clear_scale(2);
    update({.scale_write = 0, .cumulative = 2}, {.scale_write = 1});
    engine_.add_scale(1, 2);
    const Values at_edge = site_values(product(partials_[5], propagate(2)));
    expect_likelihood({edge_term(2)}, at_edge);
    update({.scale_read = 0}, {.scale_read = 1});
    expect_likelihood({edge_term(2)}, at_edge);

    Values mixture = site_values(partials_[4]);
    for (std::size_t i = 0; i < mixture.size(); ++i) mixture[i] += at_edge[i];
    expect_likelihood({{4, {}, weights_, frequencies_, 0}, edge_term(2)}, mixture);

    engine_.remove_scale(0, 2);
    EXPECT_EQ(engine_.log_scale_factors(2), engine_.log_scale_factors(1));
    EXPECT_THAT(engine_.log_scale_factors(2), ::testing::Contains(::testing::Lt(0)));
  }

 private:
  Values draw(std::size_t count) {
    Values values(count);
    for (double& value : values) value = std::uniform_real_distribution(0.2, 0.9)(random_);
    return values;
  }

  void set_tip(Engine::Index tip) {
    std::vector<int> states(sizes_.patterns);
    for (int& state : states) state = static_cast<int>(random_() % (sizes_.states + 2));
    engine_.set_tip(tip, states);
    for (std::size_t i = 0; i < sizes_.categories * sizes_.patterns * sizes_.states; ++i) {
      const std::size_t state = states[i / sizes_.states % sizes_.patterns];
      partials_[tip].push_back(state >= sizes_.states || state == i % sizes_.states ? 1 : 0);
    }
  }

  Values matrices(std::size_t node) const {
    Values all;
    for (const double rate : rates_)
      std::ranges::copy(circle_.transitions(rate * lengths_[node]), std::back_inserter(all));
    return all;
  }

  Values propagate(std::size_t node) const {
    const std::size_t states = sizes_.states;
    const Values entries = matrices(node);
    Values above(partials_[node].size());
    for (std::size_t i = 0; i < above.size(); ++i) {
      const double* row = &entries[(i / states / sizes_.patterns * states + i % states) * states];
      above[i] = std::inner_product(row, row + states, &partials_[node][i - i % states], 0.0);
    }
    return above;
  }

  static Values product(Values left, const Values& right) {
    std::ranges::transform(left, right, left.begin(), std::multiplies());
    return left;
  }

  Values site_values(const Values& root) const {
    Values sites(sizes_.patterns);
    for (std::size_t i = 0; i < root.size(); ++i) {
      const std::size_t row = i / sizes_.states;
      sites[row % sizes_.patterns] += weights_[row / sizes_.patterns] * frequencies_[i % sizes_.states] * root[i];
    }
    return sites;
  }

  void update(const Engine::Operation& lower, const Engine::Operation& upper) {
    engine_.update_partials({4, {0, 0}, {1, 1}, lower.scale_write, lower.scale_read, lower.cumulative});
    engine_.update_partials({5, {4, 4}, {3, 3}, upper.scale_write, upper.scale_read, upper.cumulative});
  }

  Engine::Term edge_term(std::optional<Engine::Index> scale) const {
    return {5, Engine::Branch{2, 2}, weights_, frequencies_, scale};
  }

  void expect_likelihood(const std::vector<Engine::Term>& terms, Values sites) {
    for (double& site : sites) site = std::log(site);
    const double total = sum_of(product(sites, pattern_weights_));
    EXPECT_NEAR(engine_.log_likelihood(terms), total,
                tolerance_ * (std::abs(total) + static_cast<double>(sites.size())));
    expect_close(engine_.site_log_likelihoods(), sites, tolerance_);
  }

  Engine::Sizes sizes_;
  Engine engine_;
  double tolerance_;
  std::mt19937 random_{1};
  // The rates are high enough to reach every state, so that no probability is lost in rounding errors.
  CircularModel circle_{sizes_.states, static_cast<double>(sizes_.states) * 0.9,
                        static_cast<double>(sizes_.states) * 0.6};
  Values rates_ = draw(sizes_.categories);
  Values weights_ = draw(sizes_.categories);
  Values frequencies_ = draw(sizes_.states);
  Values lengths_{0.9, 0.8, 1, 0.7, 0.95};
  Values pattern_weights_ = draw(sizes_.patterns);
  std::array<Values, 6> partials_;
};

void expect_matches_oracle(const Pool& devices, const Tree& tree, const Alignment& alignment) {
  const Values expected = oracle_sites(tree, alignment);
  for (const Precision precision : precisions) {
    const Score score = Scorer(devices, alignment, {oracle_model, precision, Optimize::nothing, true}).score(tree);
    expect_close(score.site_log_likelihoods, expected, tolerance_of(precision));
    expect_close({score.log_likelihood}, {sum_of(expected)}, tolerance_of(precision));
  }
}

}  // namespace

void expect_engine_correct(const Pool& devices, std::size_t states, std::size_t categories, std::size_t patterns) {
  for (const Precision precision : precisions) {
    SCOPED_TRACE(fmt::format("{} states, {} categories, {} patterns, {} bytes", states, categories, patterns,
                             bytes_of(precision)));
    FourTaxa tree(devices, {states, categories, patterns, 3, 3, 5, 3, precision});
    tree.expect_unscaled_correct();
    tree.expect_scaled_correct();
  }
}

void expect_underflow_reported(const Pool& devices) {
  constexpr Engine::Index tips = 600;  // all transition probabilities are 1/4, so the likelihood is 4^-600
  for (const Precision precision : precisions) {
    Engine engine(devices, {4, 1, 1, 1, 2, 1, 2, precision});
    engine.set_tip(0, std::array{2});
    engine.set_matrix(0, Values(16, 0.25));
    const auto log_likelihood = [&](std::optional<Engine::Index> scale_write) {
      engine.clear_scale(1);
      for (Engine::Index tip = 1; tip < tips; ++tip) {
        engine.update_partials({1 + tip % 2, {tip == 1 ? 0 : 2 - tip % 2, 0}, {0, 0}, scale_write, {}, 1});
      }
      return engine.log_likelihood(std::array{Engine::Term{2, {}, std::array{1.0}, Values(4, 0.25), 1}});
    };
    EXPECT_EQ(log_likelihood({}), -HUGE_VAL);
    EXPECT_NEAR(log_likelihood(0), tips * std::log(0.25), 1e-9);
  }
}

void expect_random_trees_correct(const Pool& devices, int count) {
  for (int seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::size_t taxa = 2 + random() % 40;
    const Alignment alignment = random_alignment(random, taxa, 1 + random() % 140);
    expect_matches_oracle(devices, random_tree(random, taxa, 2 + random() % 9), alignment);
  }
}

void expect_wide_stars_correct(const Pool& devices) {
  // At the first site, state C falls thousands of bits behind A, and yet ends up the likelier.
  std::vector<std::string> rows(100, "AG");
  rows.resize(250, "CG");
  std::string star;
  for (std::size_t taxon = 0; taxon < rows.size(); ++taxon)
    star += fmt::format("{}{}:1e-8", taxon == 0 ? '(' : ',', taxon);
  expect_matches_oracle(devices, parse_newick(star + ");"), numbered_alignment(rows));
}

void expect_extreme_lengths_correct(const Pool& devices) {
  std::mt19937 random(6);
  const Alignment alignment = random_alignment(random, 60, 20, "ACGT");
  Tree tree = random_tree(random, 60, 2);
  for (const double length : {1e-8, 1e-11, 1e-20, 1e-60, 1e308}) {
    SCOPED_TRACE(length);
    for (Tree::Node& node : tree.nodes) node.length = length;
    expect_matches_oracle(devices, tree, alignment);
  }
}

void expect_gradient_correct(const Pool& devices) {
  std::mt19937 random(5);
  const Alignment alignment = random_alignment(random, 9, 80);
  Tree tree = random_tree(random, 9, 4);
  Values lengths;
  for (Tree::Node& node : std::span(tree.nodes).subspan(1)) lengths.push_back(*node.length += 0.01);

  Patterns patterns(alignment, DataType::dna);
  const PackedProcess process(process_of(parse_model(oracle_model)), patterns.state_sets);
  const Traversal traversal = gradient_traversal({tree, TaxonIndex(alignment).rows_of(tree), patterns.shape.tips});
  const Evaluator::Values found =
      Evaluator(devices, patterns.shape, patterns.tile_data).start({traversal, process, lengths}).get();

  expect_close({found.log_likelihood}, {sum_of(oracle_sites(tree, alignment))}, 1e-10);
  Values expected;
  for (std::size_t node = 1; node < tree.nodes.size(); ++node) {
    const auto moved_by = [&](double change) {
      Tree moved = tree;
      *moved.nodes[node].length += change;
      return sum_of(oracle_sites(moved, alignment));
    };
    expected.push_back((moved_by(1e-6) - moved_by(-1e-6)) / 2e-6);
  }
  expect_close(found.by_lengths, expected, 1e-6);
}

}  // namespace yoke::phylo::testing
