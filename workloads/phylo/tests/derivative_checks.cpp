// Checks an engine's pre-order partials and derivatives against finite differences of a likelihood by plain loops.

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "tests/backend_checks.hpp"
#include "tests/circular_model.hpp"

namespace yoke::phylo::testing {
namespace {

/// The tree ((0,1)3,2)4 under a model that is not reversible. The branch above node n has matrix n, and the pre-order
/// partials of n are in node 5 + n.
class ThreeTaxa {
 public:
  using Values = std::vector<double>;
  static constexpr Engine::Index root = 4;
  static constexpr Engine::Index rate_matrix = 4;
  static constexpr Engine::Index squared_rate_matrix = 5;

  ThreeTaxa(const Pool& devices, const Engine::Sizes& sizes)
      : sizes_(sizes), engine_(devices, sizes), tolerance_(sizes.precision == Precision::full ? 1e-5 : 1e-3) {
    engine_.set_pattern_weights(pattern_weights_);
    for (Engine::Index tip = 0; tip < 3; ++tip) {
      for (std::size_t i = 0; i < sizes.patterns; ++i)
        tips_[tip].push_back(static_cast<int>(random_() % (sizes.states + 1)));
      engine_.set_tip(tip, tips_[tip]);
    }
    const EigenSystem system = circle_.eigen_system();
    engine_.update_matrices(system, rates_, std::vector<Engine::Index>{0, 1, 2, 3}, lengths_);
    engine_.update_matrices({&system, 1}, rates_, std::array{rate_matrix}, std::array{0.0}, 1);
    engine_.update_matrices({&system, 1}, rates_, std::array{squared_rate_matrix}, std::array{0.0}, 2);
    engine_.update_partials({3, {0, 0}, {1, 1}, 0});

    Values at_root;
    for (std::size_t i = 0; i < sizes.patterns; ++i)
      at_root.insert(at_root.end(), frequencies_.begin(), frequencies_.end());
    engine_.set_partials(5 + root, at_root);
    for (const auto& [node, parent, sibling] : {std::array{3U, root, 2U}, {2U, root, 3U}, {0U, 3U, 1U}, {1U, 3U, 0U}})
      engine_.update_pre_order_partials({5 + node, {5 + parent, node}, {sibling, sibling}, 0});
  }

  void expect_derivatives_by_lengths() {
    const std::vector<Engine::Derivative> second = engine_.derivatives(edges(squared_rate_matrix), weights_);
    const std::vector<Engine::Derivative> first = engine_.derivatives(edges(rate_matrix), weights_);
    constexpr double step = 1e-3;
    Values longer;
    Values shorter;
    for (std::size_t branch = 0; branch < 4; ++branch) {
      longer = sites([&](Values& matrix, std::size_t node, double time) {
        matrix = stretched(time, node == branch ? step : 0, node);
      });
      shorter = sites([&](Values& matrix, std::size_t node, double time) {
        matrix = stretched(time, node == branch ? -step : 0, node);
      });
      const double centre = total(sites([](Values&, std::size_t, double) {}));
      expect_near(first[branch].sum, (total(longer) - total(shorter)) / (2 * step));
      expect_near(second[branch].sum - first[branch].sum_of_squares,
                  (total(longer) + total(shorter) - 2 * centre) / (step * step));
    }
    engine_.derivatives(std::array{edges(rate_matrix).back()}, weights_);
    expect_near(engine_.site_derivatives().back(), (longer.back() - shorter.back()) / (2 * step));
  }

  /// An entry is the derivative by x when each branch's matrix P becomes P (I + x time E), and E has a single 1.
  void expect_cross_products() {
    const std::size_t states = sizes_.states;
    const Values found = engine_.cross_products(edges(0), lengths_, weights_, rates_);
    for (const std::size_t entry : {std::size_t{0}, std::size_t{1}, states, states * states - 1}) {
      const auto changed_by = [&](double x) {
        return total(sites([&](Values& matrix, std::size_t /*node*/, double time) {
          for (std::size_t row = 0; row < states; ++row)
            matrix[row * states + entry % states] += x * time * matrix[row * states + entry / states];
        }));
      };
      expect_near(found[entry], (changed_by(1e-5) - changed_by(-1e-5)) / 2e-5);
    }
  }

 private:
  Values draw(std::size_t count) {
    Values values(count);
    for (double& value : values) value = std::uniform_real_distribution(0.2, 0.9)(random_);
    return values;
  }

  static std::vector<Engine::Edge> edges(Engine::Index derivative) {
    return {{5, 0, {}, derivative}, {6, 1, {}, derivative}, {7, 2, {}, derivative}, {8, 3, {}, derivative}};
  }

  Values stretched(double time, double by, std::size_t node) const {
    return circle_.transitions(time * (1 + by / lengths_[node]));
  }

  Values propagate(const Values& matrix, const Values& below) const {
    Values above(sizes_.states);
    for (std::size_t i = 0; i < above.size(); ++i)
      above[i] = std::inner_product(below.begin(), below.end(), &matrix[i * above.size()], 0.0);
    return above;
  }

  /// Returns each pattern's log-likelihood, after `change` has had each branch's matrix for each category.
  Values sites(const std::function<void(Values& matrix, std::size_t node, double time)>& change) const {
    Values found(sizes_.patterns);
    for (std::size_t category = 0; category < sizes_.categories; ++category) {
      std::array<Values, 4> matrices;
      for (std::size_t node = 0; node < 4; ++node) {
        matrices[node] = circle_.transitions(rates_[category] * lengths_[node]);
        change(matrices[node], node, rates_[category] * lengths_[node]);
      }
      for (std::size_t pattern = 0; pattern < found.size(); ++pattern) {
        const auto from_tip = [&](std::size_t tip) {
          const auto state = static_cast<std::size_t>(tips_[tip][pattern]);
          Values allowed(sizes_.states, state == sizes_.states ? 1 : 0);
          if (state < sizes_.states) allowed[state] = 1;
          return propagate(matrices[tip], allowed);
        };
        Values product = from_tip(0);
        std::ranges::transform(product, from_tip(1), product.begin(), std::multiplies());
        product = propagate(matrices[3], product);
        std::ranges::transform(product, from_tip(2), product.begin(), std::multiplies());
        found[pattern] +=
            weights_[category] * std::inner_product(product.begin(), product.end(), frequencies_.begin(), 0.0);
      }
    }
    for (double& site : found) site = std::log(site);
    return found;
  }

  double total(const Values& sites) const {
    return std::inner_product(sites.begin(), sites.end(), pattern_weights_.begin(), 0.0);
  }
  void expect_near(double found, double expected) const {
    EXPECT_NEAR(found, expected, tolerance_ * (1 + std::abs(expected)));
  }

  Engine::Sizes sizes_;
  Engine engine_;
  double tolerance_;
  std::mt19937 random_{1};
  CircularModel circle_{sizes_.states, 0.04 * std::pow(sizes_.states, 2), 0.02 * std::pow(sizes_.states, 2)};
  Values rates_ = draw(sizes_.categories);
  Values weights_ = draw(sizes_.categories);
  Values frequencies_ = draw(sizes_.states);
  Values lengths_{0.9, 0.8, 1, 0.7};
  Values pattern_weights_ = draw(sizes_.patterns);
  std::array<std::vector<int>, 3> tips_;
};

}  // namespace

void expect_pre_order_derivatives_correct(const Pool& devices, std::size_t states, std::size_t categories,
                                          std::size_t patterns) {
  for (const Precision precision : {Precision::full, Precision::single}) {
    SCOPED_TRACE(::testing::Message() << states << " states, " << patterns << " patterns, " << bytes_of(precision)
                                      << " bytes");
    ThreeTaxa tree(devices, {states, categories, patterns, 3, 7, 6, 1, precision});
    tree.expect_derivatives_by_lengths();
    tree.expect_cross_products();
  }
}

}  // namespace yoke::phylo::testing
