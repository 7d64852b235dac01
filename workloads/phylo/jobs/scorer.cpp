// For each tree, the scorer matches the taxa, fits if asked to, builds a traversal, and has an `Evaluator` run it.

#include "yoke/phylo/scorer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "jobs/fit.hpp"
#include "jobs/taxa.hpp"
#include "yoke/pipeline.hpp"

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

/// A length may be negative by rounding, where a program has subtracted the heights of two nodes.
bool has_usable_length(const Tree::Node& node) {
  return node.length && *node.length > -1e-9 && std::isfinite(*node.length);
}

std::vector<double> lengths_of(const Tree& tree, std::span<const std::uint32_t> tips) {
  std::vector<double> lengths;
  for (std::size_t node = 1; node < tree.nodes.size(); ++node) {
    const std::optional<double> length = tree.nodes[node].length;
    if (!has_usable_length(tree.nodes[node])) {
      reject_tree(tree, fmt::format("{} has {}; give it one of 0 or more, or use --optimize branches",
                                    branch_name(tree, tips, node),
                                    length ? fmt::format("the length {}", *length) : "no length"));
    }
    lengths.push_back(std::max(*length, 0.0));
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

  /// A tree that has been checked against the alignment. Unless it is to be fitted, its tasks have been submitted.
  struct StartedTree {
    Score score;
    std::vector<std::uint32_t> tips;
    std::optional<Evaluator::Pending> pending;
  };

  StartedTree start(Tree tree) const {
    std::vector<std::uint32_t> tips = taxa_.rows_of(tree);
    StartedTree started{{std::move(tree), model_string_}, std::move(tips)};
    if (options_.optimize == Optimize::nothing) started.pending = start_scoring(evaluator_, started, process_);
    return started;
  }

  /// Fits the tree if need be, and waits for its score.
  Score finish(StartedTree& started, const std::stop_token& stop) const {
    Score& score = started.score;
    const Evaluator::Values values = started.pending ? started.pending->get() : fit_and_score(started, stop);
    score.log_likelihood = values.sums[0];
    if (!options_.site_likelihoods) return std::move(score);
    for (const std::uint32_t pattern : patterns.pattern_of_site) {
      score.site_log_likelihoods.push_back(values.pattern_log_likelihoods.at(pattern));
    }
    return std::move(score);
  }

  /// Returns bounds that keep the devices busy. A tree counts one byte for each node.
  PipelineOptions pipeline_options() const {
    const std::size_t threads = evaluator_.threads();
    return {.max_entries = options_.optimize == Optimize::nothing ? 16 * threads : std::min<std::size_t>(threads, 255),
            .max_bytes = 1 << 20,
            .control = {options_.stop}};
  }
  const std::stop_token& stop() const { return options_.stop; }

  Patterns patterns;

 private:
  /// Keeps the tree as it is if that scores higher than the fit, as it may with branches of length 0.
  Evaluator::Values fit_and_score(StartedTree& started, const std::stop_token& stop) const {
    const Evaluator evaluator = evaluator_.stopped_by(stop);
    const Estimate estimate = fit(evaluator, input_for(started), model_, patterns.state_sets);
    StartedTree fitted{{started.score.tree, format_model(estimate.model)}, started.tips};
    std::vector<Tree::Node>& nodes = fitted.score.tree.nodes;
    const bool has_lengths = std::all_of(nodes.begin() + 1, nodes.end(), has_usable_length);
    for (std::size_t node = 1; node < nodes.size(); ++node) nodes[node].length = estimate.lengths[node - 1];
    fitted.score.tree.is_in_time = false;
    Evaluator::Values values =
        start_scoring(evaluator, fitted, {process_of(estimate.model), patterns.state_sets}).get();
    if (has_lengths) {
      Evaluator::Values at_start = start_scoring(evaluator, started, process_).get();
      if (at_start.sums[0] > values.sums[0]) return at_start;
    }
    started.score = std::move(fitted.score);
    return values;
  }

  TraversalInput input_for(const StartedTree& started) const {
    return {started.score.tree, started.tips, patterns.shape.tips, process_.weights,
            min_fitted_length(patterns.pattern_of_site.size())};
  }

  Evaluator::Pending start_scoring(const Evaluator& evaluator, const StartedTree& started,
                                   const PackedProcess& process) const {
    const std::vector<double> lengths = lengths_of(started.score.tree, started.tips);
    // On two branches this short, the product of the substitution probabilities is too small for single precision.
    const bool needs_double = std::ranges::any_of(lengths, [](double length) { return length > 0 && length < 1e-12; });
    const Precision precision = needs_double ? Precision::full : options_.precision;
    return evaluator.start(
        {likelihood_traversal(input_for(started), precision), process, lengths, precision, options_.site_likelihoods});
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

Score Scorer::score(Tree tree) const {
  State::StartedTree started = state_->start(std::move(tree));
  return state_->finish(started, state_->stop());
}

void Scorer::score(TreeSource& trees, const std::function<void(Score)>& sink) const {
  Pipeline pipeline(state_->pipeline_options());
  const auto start_next = [&]() -> std::shared_ptr<State::StartedTree> {
    try {
      std::optional<Tree> tree = trees.next();
      return tree ? std::make_shared<State::StartedTree>(state_->start(*std::move(tree))) : nullptr;
    } catch (const Error&) {
      pipeline.drain();
      throw;
    }
  };
  while (const std::shared_ptr<State::StartedTree> started = start_next()) {
    const auto finish = [this, started](const std::stop_token& stop) { return state_->finish(*started, stop); };
    const std::size_t nodes = started->score.tree.nodes.size();
    if (started->pending) {
      pipeline.then(
          started->pending->last_task(), [&sink, finish] { sink(finish({})); }, nodes);
    } else {
      pipeline.add_job(finish, std::cref(sink), nodes);  // a fit waits for one task after another
    }
  }
  pipeline.drain();
}

}  // namespace yoke::phylo
