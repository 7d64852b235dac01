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
  if (options.optimize != Optimize::all) check_closed(model);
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

class Scorer::State {
 public:
  State(const Pool& devices, const Alignment& alignment, Options options, const Model& model)
      : patterns(alignment, model.type),
        options_(std::move(options)),
        model_(with_frequencies(model, patterns)),
        spelled_model_(spell(model_)),
        process_(process_of(model_), patterns.state_sets),
        taxa_(alignment),
        evaluator_(devices, patterns.shape, std::move(patterns.tile_data), options_.stop) {}

  /// A fit waits for task after task, so each has a thread of its own.
  std::future<Score> start(Tree tree) const {
    std::vector<std::uint32_t> tips = taxa_.rows_of(tree);
    if (options_.optimize == Optimize::nothing) return start_scoring({std::move(tree), spelled_model_}, tips, process_);
    return std::async(std::launch::async, &State::fit_and_score, this, std::move(tree), std::move(tips));
  }

  /// How many trees like this one keep the devices busy.
  std::size_t window_for(const Tree& tree) const {
    constexpr std::size_t most_nodes = 1 << 20;
    const std::size_t threads = evaluator_.threads();
    const std::size_t wanted =
        options_.optimize == Optimize::nothing ? 16 * threads : std::min<std::size_t>(threads + 1, 256);
    return std::min(wanted, most_nodes / (tree.nodes.size() + 1) + 2);
  }

  Patterns patterns;

 private:
  Layout layout_of(const Tree& tree, std::span<const std::uint32_t> tips) const {
    return {tree, tips, patterns.shape.tips, process_.weights};
  }

  std::future<Score> start_scoring(Score score, std::span<const std::uint32_t> tips,
                                   const ProcessNumbers& process) const {
    const std::vector<double> lengths = lengths_of(score.tree, tips);
    // The chances of change on two such branches multiply to less than a float holds.
    const bool needs_double = std::ranges::any_of(lengths, [](double length) { return length > 0 && length < 1e-12; });
    const Precision precision = needs_double ? Precision::full : options_.precision;
    Evaluator::Pending pending = evaluator_.start({likelihood_traversal(layout_of(score.tree, tips), precision),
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
    const Fitted fitted = fit(evaluator_, layout_of(tree, tips), model_, patterns.state_sets);
    for (std::size_t node = 1; node < tree.nodes.size(); ++node) tree.nodes[node].length = fitted.lengths[node - 1];
    return start_scoring({std::move(tree), spell(fitted.model)}, tips, {process_of(fitted.model), patterns.state_sets})
        .get();
  }

  Options options_;
  Model model_;
  std::string spelled_model_;
  ProcessNumbers process_;
  Taxa taxa_;
  Evaluator evaluator_;
};

Scorer::Scorer(const Pool& devices, const Alignment& alignment, const Options& options)
    : state_(std::make_shared<const State>(devices, alignment, options, usable_model(options))) {}

std::size_t Scorer::patterns() const { return state_->patterns.count; }

Score Scorer::score(Tree tree) const { return state_->start(std::move(tree)).get(); }

void Scorer::score(TreeSource& trees, const std::function<void(Score)>& sink) const {
  std::deque<std::future<Score>> under_way;
  std::exception_ptr refusal;
  for (std::size_t window = 1; window > 0;) {
    try {
      std::optional<Tree> tree = trees.next();
      window = tree ? state_->window_for(*tree) : 0;
      if (tree) under_way.push_back(state_->start(std::move(*tree)));
    } catch (const Error&) {
      refusal = std::current_exception();
      window = 0;
    }
    for (; !under_way.empty() && under_way.size() >= window; under_way.pop_front()) sink(under_way.front().get());
  }
  if (refusal) std::rethrow_exception(refusal);
}

}  // namespace yoke::phylo
