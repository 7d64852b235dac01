// For each tree, the scorer matches the taxa, fits if asked to, builds a traversal, and has an `Evaluator` run it.

#include "yoke/phylo/scorer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>

#include "jobs/fit.hpp"
#include "jobs/taxa.hpp"

namespace yoke::phylo {
namespace {

Model usable_model(const Options& options) {
  Model model = parse_model(options.model);
  if (options.optimize != Optimize::all) check_no_free_parameters(model);
  return model;
}

Model with_frequencies(Model model, const Patterns& patterns) {
  if (model.counts_frequencies) model.frequencies.values = patterns.frequencies;
  return model;
}

std::string branch_name(const Tree& tree, std::span<const std::uint32_t> tips, std::size_t node) {
  std::size_t tip = node;
  while (tips[tip] == kernels::none) ++tip;
  return fmt::format("the branch to {}'{}'", tip == node ? "" : "a clade with ", tree.nodes[tip].label);
}

std::vector<double> lengths_of(const Tree& tree, std::span<const std::uint32_t> tips) {
  std::vector<double> lengths;
  for (std::size_t node = 1; node < tree.nodes.size(); ++node) {
    const std::optional<double> length = tree.nodes[node].length;
    if (!length || *length < 0 || !std::isfinite(*length)) {
      reject_tree(tree, fmt::format("{} has {}; give it one of 0 or more, or use --optimize branches",
                                    branch_name(tree, tips, node),
                                    length ? fmt::format("the length {}", *length) : "no length"));
    }
    lengths.push_back(*length);
  }
  return lengths;
}

}  // namespace

/// What all trees share: the patterns, the model and the evaluator. It does not change after construction.
class Scorer::State {
 public:
  State(const Pool& devices, const Alignment& alignment, Options options, const Model& model)
      : patterns(alignment, model.type),
        options_(std::move(options)),
        model_(with_frequencies(model, patterns)),
        model_string_(format_model(model_)),
        process_(process_of(model_), patterns.state_sets),
        taxa_(alignment),
        evaluator_(devices, patterns.shape, std::move(patterns.tile_data), options_.stop) {}

  /// Starts to score a tree. A fit waits for one task after another, so each fit gets a thread of its own.
  std::future<Score> start(Tree tree) const {
    std::vector<std::uint32_t> tips = taxa_.rows_of(tree);
    if (options_.optimize == Optimize::nothing) return start_scoring({std::move(tree), model_string_}, tips, process_);
    return std::async(std::launch::async, &State::fit_and_score, this, std::move(tree), std::move(tips));
  }

  /// Returns how many trees of this size should be in progress at once to keep the devices busy.
  std::size_t window_for(const Tree& tree) const {
    constexpr std::size_t max_nodes = 1 << 20;
    const std::size_t threads = evaluator_.threads();
    const std::size_t wanted =
        options_.optimize == Optimize::nothing ? 16 * threads : std::min<std::size_t>(threads + 1, 256);
    return std::min(wanted, max_nodes / (tree.nodes.size() + 1) + 2);
  }

  Patterns patterns;

 private:
  TraversalInput input_for(const Tree& tree, std::span<const std::uint32_t> tips) const {
    return {tree, tips, patterns.shape.tips, process_.weights};
  }

  std::future<Score> start_scoring(Score score, std::span<const std::uint32_t> tips,
                                   const PackedProcess& process) const {
    const std::vector<double> lengths = lengths_of(score.tree, tips);
    // On two branches this short, the product of the substitution probabilities is too small for single precision.
    const bool needs_double = std::ranges::any_of(lengths, [](double length) { return length > 0 && length < 1e-12; });
    const Precision precision = needs_double ? Precision::full : options_.precision;
    Evaluator::Pending pending = evaluator_.start({likelihood_traversal(input_for(score.tree, tips), precision),
                                                   process, lengths, precision, options_.site_likelihoods});
    return std::async(std::launch::deferred, &State::finish, this, std::move(score), std::move(pending));
  }

  Score finish(Score score, Evaluator::Pending pending) const {
    const Evaluator::Values values = pending.get();
    score.log_likelihood = values.sums[0];
    if (!options_.site_likelihoods) return score;
    for (const std::uint32_t pattern : patterns.pattern_of_site) {
      score.site_log_likelihoods.push_back(values.pattern_log_likelihoods.at(pattern));
    }
    return score;
  }

  Score fit_and_score(Tree tree, const std::vector<std::uint32_t>& tips) const {
    const Estimate fitted = fit(evaluator_, input_for(tree, tips), model_, patterns.state_sets);
    for (std::size_t node = 1; node < tree.nodes.size(); ++node) tree.nodes[node].length = fitted.lengths[node - 1];
    return start_scoring({std::move(tree), format_model(fitted.model)}, tips,
                         {process_of(fitted.model), patterns.state_sets})
        .get();
  }

  Options options_;
  Model model_;
  std::string model_string_;
  PackedProcess process_;
  TaxonIndex taxa_;
  Evaluator evaluator_;
};

Scorer::Scorer(const Pool& devices, const Alignment& alignment, const Options& options)
    : state_(std::make_shared<const State>(devices, alignment, options, usable_model(options))) {}

std::size_t Scorer::patterns() const { return state_->patterns.count; }

Score Scorer::score(Tree tree) const { return state_->start(std::move(tree)).get(); }

void Scorer::score(TreeSource& trees, const std::function<void(Score)>& sink) const {
  std::deque<std::future<Score>> in_progress;
  std::exception_ptr input_error;
  for (std::size_t window = 1; window > 0;) {
    try {
      std::optional<Tree> tree = trees.next();
      window = tree ? state_->window_for(*tree) : 0;
      if (tree) in_progress.push_back(state_->start(std::move(*tree)));
    } catch (const Error&) {
      input_error = std::current_exception();
      window = 0;
    }
    for (; !in_progress.empty() && in_progress.size() >= window; in_progress.pop_front())
      sink(in_progress.front().get());
  }
  if (input_error) std::rethrow_exception(input_error);
}

}  // namespace yoke::phylo
