// Chooses where a fit starts and when it ends. The search itself is L-BFGS on a `FitObjective`.

#include "jobs/fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "jobs/objective.hpp"
#include "jobs/taxa.hpp"

namespace yoke::phylo {
namespace {

/// A longer branch is nearly saturated, so a search makes little progress from there.
constexpr double max_guess = 2;

// These are in log units.
constexpr double rough_tolerance = 2;
constexpr double final_tolerance = 5e-4;

struct ScoredEstimate {
  Estimate estimate;
  double log_likelihood = -HUGE_VAL;
};

/// Returns over how many steps the gain must be small. Parameters that trade off against each other make ridges, along
/// which the first steps gain little.
std::size_t steps_to_settle(const Coordinates& coordinates, const Estimate& start) {
  std::size_t parameters = 0;
  for (std::size_t partition = 0; partition < start.models.size(); ++partition) {
    const IndexRange own = coordinates.of_model(partition);
    parameters += own.end - own.begin + (start.models[partition].ascertainment == Ascertainment::none ? 0 : 3);
  }
  return std::min<std::size_t>(1 + (parameters + coordinates.partitions_with_free_rate().size() + 1) / 2, 8);
}

/// Searches until about `tolerance` is left to gain. That is more on a tree of hundreds of branches, many of which
/// can stand in for each other, and less on small data, where steps are cheap.
ScoredEstimate maximize(const FitObjective& objective, const ScoredEstimate& start, double tolerance) {
  const Coordinates& coordinates = objective.coordinates();
  tolerance *= std::max(static_cast<double>(start.estimate.lengths.size()) / 100, 1.0) *
               std::min(std::pow(std::abs(start.log_likelihood) / 5000, 3), 1.0);
  const std::size_t window = steps_to_settle(coordinates, start.estimate);
  const LbfgsIterate found =
      lbfgs_minimize(std::cref(objective), coordinates.of(start.estimate),
                     {.history_size = 30,
                      .max_step = HUGE_VAL,
                      .max_iterations = 5000,
                      .min_improvement = window == 1 ? 50 * tolerance : 2 * tolerance,  // lengths alone converge fast
                      .improvement_window = window,
                      .min_expected_improvement = tolerance});
  return {coordinates.point_at(found.x), -found.value};
}

/// Returns `estimate` with the best of several guesses at the branch lengths.
ScoredEstimate best_of(const FitObjective& objective, Estimate estimate,
                       const std::vector<std::vector<double>>& guesses) {
  ScoredEstimate best;
  for (const std::vector<double>& lengths : guesses) {
    estimate.lengths = lengths;
    const double log_likelihood = objective.log_likelihood(estimate);
    if (log_likelihood > best.log_likelihood) best = {estimate, log_likelihood};
  }
  return best;
}

/// Returns the estimate without rate variation among a partition's sites, and with the models' other parameters fixed.
Estimate with_one_rate(Estimate estimate) {
  for (Model& model : estimate.models) {
    model.alpha = model.invariable = model.category_rates = model.category_weights = {};
    model.categories = 1;
    if (model.matrices.size() > 1) model.matrices = {*built_in_matrix("LG")};
    model.rates.is_free = model.frequencies.is_free = false;
  }
  return estimate;
}

std::vector<double> scaled(std::vector<double> lengths, double factor, double min, double max) {
  for (double& length : lengths) length = std::clamp(length * factor, min, max);
  return lengths;
}

/// Returns the lengths that fit about best without rate variation.
std::vector<double> roughly_fitted(const Likelihood& likelihood, const TraversalInput& input, const Estimate& start,
                                   const std::vector<std::vector<double>>& guesses) {
  const Estimate simple = with_one_rate(start);
  const FitObjective objective(likelihood, input, simple, false);
  const ScoredEstimate best = best_of(objective, simple, guesses);
  if (!(best.log_likelihood > -HUGE_VAL)) return start.lengths;
  return scaled(maximize(objective, best, rough_tolerance).estimate.lengths, 1, input.min_fitted_length, max_guess);
}

bool has_plausible_lengths(const Tree& tree, double min_guess) {
  double longest = 0;
  for (const Tree::Node& node : std::span(tree.nodes).subspan(1))
    longest = std::max(longest, node.length.value_or(HUGE_VAL));
  return longest > min_guess && longest <= max_guess;
}

/// Returns, for each node with many long branches below it, the indices of those. Such a node can lie near any group of
/// similar children, and each of those places is a local optimum.
std::vector<std::vector<std::size_t>> deep_polytomies(const Tree& tree, std::span<const double> lengths) {
  std::vector<std::vector<std::size_t>> branches(tree.nodes.size());
  for (std::size_t node = 1; node < tree.nodes.size(); ++node) branches[tree.nodes[node].parent].push_back(node - 1);
  std::erase_if(branches, [&](const std::vector<std::size_t>& below) {
    return below.size() < 5 || std::ranges::count_if(below, [&](std::size_t i) { return lengths[i] > 0.1; }) < 2;
  });
  return branches;
}

/// Starts again with each deep polytomy next to one of its children, for up to a dozen children in all.
ScoredEstimate with_polytomies_moved(const FitObjective& objective, const Tree& tree, ScoredEstimate best) {
  constexpr std::size_t max_restarts = 12;
  const std::vector<std::vector<std::size_t>> polytomies = deep_polytomies(tree, best.estimate.lengths);
  std::size_t children = 0;
  for (const std::vector<std::size_t>& branches : polytomies) children += branches.size();
  const std::size_t stride = (children + max_restarts - 1) / max_restarts;
  std::size_t seen = 0;
  for (const std::vector<std::size_t>& branches : polytomies) {
    for (const std::size_t nearest : branches) {
      if (seen++ % stride != 0) continue;
      ScoredEstimate start = best;
      std::vector<double>& lengths = start.estimate.lengths;
      const double moved = lengths[nearest];
      for (const std::size_t branch : branches)
        lengths[branch] = branch == nearest ? moved / 100 : std::max(lengths[branch], moved);
      const ScoredEstimate found = maximize(objective, start, rough_tolerance);
      if (found.log_likelihood > best.log_likelihood + 0.01) best = maximize(objective, found, final_tolerance);
    }
  }
  return best;
}

}  // namespace

Estimate fit(const Likelihood& likelihood, const TraversalInput& input, Estimate start, bool fits_rates) {
  const double min_guess = 100 * input.min_fitted_length;
  std::vector<double> given;
  for (const Tree::Node& node : std::span(input.tree.nodes).subspan(1)) given.push_back(node.length.value_or(0.1));
  start.lengths = scaled(given, 1, min_guess, max_guess);
  const FitObjective objective(likelihood, input, start, fits_rates);
  const bool has_categories =
      std::ranges::any_of(start.models, [](const Model& model) { return model.categories > 1; });

  // With rate categories, lengths that are all too short or too long can be a local optimum, in which the sites favour
  // the wrong categories. So unless the tree's own lengths are better than three times or a third of them, the search
  // starts from a rough fit without rate variation. It also does if the categories themselves are yet to be fitted.
  ScoredEstimate best;
  if (has_plausible_lengths(input.tree, min_guess) && objective.coordinates().bounds().size() == given.size()) {
    std::vector<std::vector<double>> guesses{start.lengths};
    for (const double factor : {3.0, 1 / 3.0}) {
      if (has_categories) guesses.push_back(scaled(given, factor, min_guess, 3 * max_guess));
    }
    best = best_of(objective, start, guesses);
  }
  if (best.estimate.lengths != start.lengths) {
    // Lengths in other units, such as years, would start where the likelihood is flat. So try shorter ones too.
    std::vector guesses{start.lengths, scaled(given, 1, min_guess, 0.1), scaled(given, 1, min_guess, 0.01)};
    if (has_categories) guesses = {start.lengths, roughly_fitted(likelihood, input, start, guesses)};
    best = best_of(objective, start, guesses);
  }
  if (!(best.log_likelihood > -HUGE_VAL)) reject_tree(input.tree, "the tree cannot be fitted: its data is impossible");
  return with_polytomies_moved(objective, input.tree, maximize(objective, best, final_tolerance)).estimate;
}

}  // namespace yoke::phylo
