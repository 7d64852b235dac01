// For each tree, the scorer matches the taxa, fits if asked to, builds a traversal, and has a `Likelihood` run it.

#include "yoke/phylo/scorer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "jobs/coordinates.hpp"
#include "jobs/fit.hpp"
#include "jobs/taxa.hpp"
#include "statistics/tree_tests.hpp"
#include "yoke/pipeline.hpp"

namespace yoke::phylo {
namespace {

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

Device local_cpu(const Pool& devices) {
  for (const Device& device : devices.devices()) {
    if (const DeviceInfo info = device.info(); info.kind == DeviceKind::cpu && !info.is_remote) return device;
  }
  return open("cpu");
}

}  // namespace

/// What all trees share: the partitions, with their models and their data on the devices. It does not change after
/// construction.
class Scorer::State {
 public:
  State(const Pool& devices, const Alignment& alignment, Options options)
      : data(alignment, options),
        options_(std::move(options)),
        devices_(devices),
        taxa_(alignment),
        likelihood_(devices, data.partitions, options_.stop) {
    if (options_.replicates < 100 || options_.replicates > 100'000'000) {
      throw InvalidArgument(fmt::format("replicates is {}; it must be from 100 to 100000000", options_.replicates));
    }
    for (const Partition& partition : data.partitions) {
      models_.push_back(partition.model);
      all_sites_ += partition.patterns.sites;
      for (const double count : partition.model.constant_sites) all_sites_ += static_cast<std::size_t>(count);
    }
    processes_ = packed(models_);
  }

  /// A tree that has been checked against the alignment. Unless it is to be fitted, its tasks have been submitted.
  struct StartedTree {
    Score score;
    std::vector<std::uint32_t> tips;
    std::vector<Likelihood::Pending> pending;
  };

  StartedTree start(Tree tree) const {
    std::vector<std::uint32_t> tips = taxa_.rows_of(tree);
    StartedTree started{{std::move(tree)}, std::move(tips)};
    if (options_.optimize == Optimize::nothing) start_as_given(likelihood_, started);
    return started;
  }

  /// Fits the tree if need be, and waits for its score.
  Score finish(StartedTree& started, const std::stop_token& stop) const {
    return started.pending.empty() ? fit_and_score(started, stop) : wait_for(started);
  }

  std::vector<TreeTest> test(std::span<const Score> scores) const {
    for (const Score& score : scores) {
      if (score.pattern_log_likelihoods.size() == data.pattern_count) continue;
      throw InvalidArgument("trees can be tested only by the scorer that scored them, with the option `test`");
    }
    PatternCounts counts{std::vector<std::uint32_t>(data.pattern_count)};
    for (const std::uint32_t pattern : data.pattern_of_site) ++counts.sites[pattern];
    std::size_t end = 0;
    for (const Partition& partition : data.partitions) counts.partition_ends.push_back(end += partition.patterns.count);
    return test_trees(local_cpu(devices_), counts, scores, options_);
  }

  /// Returns bounds that keep the devices busy. A tree counts one byte for each node in each partition.
  PipelineOptions pipeline_options() const {
    const std::size_t threads = likelihood_.threads();
    return {.max_entries = options_.optimize == Optimize::nothing ? 16 * threads : std::min<std::size_t>(threads, 255),
            .max_bytes = 1 << 20,
            .control = {options_.stop}};
  }
  const std::stop_token& stop() const { return options_.stop; }

  PartitionedAlignment data;

 private:
  std::vector<PackedProcess> packed(const std::vector<Model>& models) const {
    std::vector<PackedProcess> processes;
    for (const Model& model : models) {
      processes.emplace_back(process_of(model), data.partitions[processes.size()].patterns.state_sets);
    }
    return processes;
  }

  /// Keeps the tree as it is if that scores higher than the fit, as it may with branches of length 0.
  Score fit_and_score(StartedTree& started, const std::stop_token& stop) const {
    const Likelihood likelihood = likelihood_.stopped_by(stop);
    const Tree& tree = started.score.tree;
    const bool has_lengths = std::all_of(tree.nodes.begin() + 1, tree.nodes.end(), has_usable_length);
    const std::vector<double> rates =
        data.rates_on(tree, started.tips, has_lengths ? lengths_of(tree, started.tips) : std::vector<double>());
    const Estimate estimate = fit(likelihood, input_for(started), {models_, rates}, options_.optimize == Optimize::all);
    StartedTree fitted{{tree}, started.tips};
    std::vector<Tree::Node>& nodes = fitted.score.tree.nodes;
    for (std::size_t node = 1; node < nodes.size(); ++node) nodes[node].length = estimate.lengths[node - 1];
    fitted.score.tree.is_in_time = false;
    start_scoring(likelihood, fitted, estimate, packed(estimate.models));
    Score score = wait_for(fitted);
    if (has_lengths) {
      start_as_given(likelihood, started);
      if (Score given = wait_for(started); given.log_likelihood > score.log_likelihood) return given;
    }
    return score;
  }

  TraversalInput input_for(const StartedTree& started) const {
    return {.tree = started.score.tree,
            .tips = started.tips,
            .tip_count = data.partitions[0].patterns.shape.tips,
            .min_fitted_length = min_fitted_length(all_sites_)};
  }

  void start_as_given(const Likelihood& likelihood, StartedTree& started) const {
    std::vector<double> lengths = lengths_of(started.score.tree, started.tips);
    std::vector<double> rates = data.rates_on(started.score.tree, started.tips, lengths);
    start_scoring(likelihood, started, {models_, std::move(rates), std::move(lengths)}, processes_);
  }

  void start_scoring(const Likelihood& likelihood, StartedTree& started, const Estimate& estimate,
                     const std::vector<PackedProcess>& processes) const {
    // On two branches this short, the product of the substitution probabilities is too small for single precision.
    const double too_short = 1e-12 / std::ranges::min(estimate.rates);
    const bool needs_double =
        std::ranges::any_of(estimate.lengths, [&](double length) { return length > 0 && length < too_short; });
    const Precision precision = needs_double ? Precision::full : options_.precision;
    const Traversal traversal = likelihood_traversal(input_for(started), precision);
    for (std::size_t index = 0; index < processes.size(); ++index) {
      started.pending.push_back(likelihood.start(
          index, estimate.rates[index],
          {traversal, processes[index], estimate.lengths, precision, options_.site_likelihoods || options_.test}));
    }
    started.score.model = data.describe(estimate, started.score.tree, started.tips);
  }

  Score wait_for(StartedTree& started) const {
    Score& score = started.score;
    std::vector<double> of_patterns;
    for (Likelihood::Pending& pending : started.pending) {
      const Evaluator::Values values = pending.get();
      score.log_likelihood += values.log_likelihood;
      of_patterns.insert(of_patterns.end(), values.pattern_log_likelihoods.begin(),
                         values.pattern_log_likelihoods.end());
    }
    if (options_.site_likelihoods) {
      for (const std::uint32_t pattern : data.pattern_of_site)
        score.site_log_likelihoods.push_back(of_patterns.at(pattern));
    }
    if (options_.test) score.pattern_log_likelihoods = std::move(of_patterns);
    return std::move(score);
  }

  Options options_;
  Pool devices_;
  TaxonIndex taxa_;
  Likelihood likelihood_;
  std::size_t all_sites_ = 0;  // with the constant ones whose number +ASC gives
  std::vector<Model> models_;
  std::vector<PackedProcess> processes_;
};

Scorer::Scorer(const Pool& devices, const Alignment& alignment, const Options& options)
    : state_(std::make_shared<const State>(devices, alignment, options)) {}

std::size_t Scorer::patterns() const { return state_->data.pattern_count; }
const std::vector<std::size_t>& Scorer::site_numbers() const { return state_->data.site_numbers; }
const std::vector<std::string>& Scorer::notes() const { return state_->data.notes; }

std::vector<TreeTest> Scorer::test(std::span<const Score> scores) const { return state_->test(scores); }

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
    const std::size_t nodes = started->score.tree.nodes.size() * state_->data.partitions.size();
    if (!started->pending.empty()) {
      pipeline.then(
          started->pending.back().last_task(), [&sink, finish] { sink(finish({})); }, nodes);
    } else {
      pipeline.add_job(finish, std::cref(sink), nodes);  // a fit waits for one task after another
    }
  }
  pipeline.drain();
}

}  // namespace yoke::phylo
