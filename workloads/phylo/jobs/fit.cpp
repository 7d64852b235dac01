// Fits by L-BFGS. Each bounded parameter is mapped to an unbounded coordinate, so the search needs no constraints.

#include "jobs/fit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "common/lbfgs.hpp"
#include "jobs/coordinates.hpp"
#include "jobs/taxa.hpp"

namespace yoke::phylo {
namespace {

/// Finds the maximum to about 0.0001 log units. In the `Coordinates`, a step of 0.1 is a large one.
constexpr LbfgsOptions fit_options{
    .history_size = 40, .max_step = 0.2, .max_iterations = 5000, .min_improvement = 1e-4, .improvement_window = 10};

/// The function that a fit minimises: the negative log-likelihood.
class FitObjective {
 public:
  FitObjective(const Likelihood& likelihood, const TraversalInput& input, const Estimate& start, bool fits_rates)
      : likelihood_(likelihood),
        start_(start),
        coordinates_(likelihood.partitions(), start, fits_rates, input.min_fitted_length),
        traversal_(gradient_traversal(input)),
        without_gradient_(traversal_) {
    auto& steps = without_gradient_.steps;
    steps.erase(std::ranges::find(steps, kernels::Action::sum_logs, &kernels::Step::action) + 1, steps.end());
    without_gradient_.has_gradient = false;
  }

  /// Minimises from the best of several guesses at the branch lengths. Returns nothing if each has likelihood 0.
  std::optional<Estimate> minimize_from(const std::vector<std::vector<double>>& guesses) const {
    std::vector<double> best;
    double best_log_likelihood = -HUGE_VAL;
    for (const std::vector<double>& lengths : guesses) {
      std::vector<double> x = coordinates_.of({start_.models, start_.rates, lengths});
      std::vector<Likelihood::Pending> pending = likelihood_.start(without_gradient_, coordinates_.point_at(x));
      const double log_likelihood = Likelihood::add_up(pending, lengths).log_likelihood;
      if (log_likelihood > best_log_likelihood) {
        best = std::move(x);
        best_log_likelihood = log_likelihood;
      }
    }
    if (best.empty()) return std::nullopt;
    const auto objective = [this](const std::vector<double>& x) { return evaluate(x); };
    return coordinates_.point_at(lbfgs_minimize(objective, std::move(best), fit_options).x);
  }

 private:
  /// One traversal of each partition gives the log-likelihood and its derivatives by all lengths and rates. The
  /// derivative by each parameter of a model is a forward difference, which takes one more traversal of its partition.
  ValueAndGradient evaluate(std::vector<double> x) const {
    const Estimate point = coordinates_.point_at(x);
    std::vector<Likelihood::Pending> centre = likelihood_.start(traversal_, point);
    std::vector<std::pair<std::size_t, Likelihood::Pending>> shifted;
    for (std::size_t partition = 0; partition < centre.size(); ++partition) {
      const IndexRange own = coordinates_.of_model(partition);
      for (std::size_t i = own.begin; i < own.end; ++i) {
        const double before = std::exchange(x[i], x[i] + coordinates_.difference_step(partition));
        shifted.emplace_back(partition, likelihood_.start(partition, point.rates[partition], without_gradient_,
                                                          coordinates_.model_at(partition, x), point.lengths));
        x[i] = before;
      }
    }
    const Likelihood::Gradient total = Likelihood::add_up(centre, point.lengths);
    std::vector<double> gradient = coordinates_.by_lengths_and_rates(x, total);
    for (auto& [partition, pending] : shifted) {
      gradient.push_back((pending.get().sums[0] - total.of_partitions[partition]) /
                         coordinates_.difference_step(partition));
    }
    for (double& derivative : gradient) derivative = -derivative;
    return {-total.log_likelihood, std::move(gradient)};
  }

  const Likelihood& likelihood_;
  const Estimate& start_;
  Coordinates coordinates_;
  Traversal traversal_;
  Traversal without_gradient_;
};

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

}  // namespace

Estimate fit(const Likelihood& likelihood, const TraversalInput& input, Estimate start, bool fits_rates) {
  const auto fit_from = [&](const Estimate& tried, bool with_rates, const std::vector<std::vector<double>>& guesses) {
    std::optional<Estimate> optimum = FitObjective(likelihood, input, tried, with_rates).minimize_from(guesses);
    if (!optimum) {
      reject_tree(input.tree, "the tree cannot be fitted: its data is impossible, or a node has too many children");
    }
    return std::move(*optimum);
  };
  // Lengths in other units, such as years, would start where the likelihood is flat. So try shorter ones too.
  std::vector<std::vector<double>> guesses;
  const double min_guess = 100 * input.min_fitted_length;
  for (const double max_length : {2.0, 0.1, 0.01}) {
    std::vector<double>& lengths = guesses.emplace_back();
    for (const Tree::Node& node : std::span(input.tree.nodes).subspan(1)) {
      lengths.push_back(std::clamp(node.length.value_or(0.1), min_guess, max_length));
    }
  }
  start.lengths = guesses[0];
  // If the lengths start far too short, all sites favour the fastest rate category, and the search ends in that local
  // optimum. A fit without rate variation gives a safer guess.
  if (std::ranges::any_of(start.models, [](const Model& model) { return model.categories > 1; })) {
    guesses.push_back(fit_from(with_one_rate(start), false, guesses).lengths);
    for (double& length : guesses.back()) length = std::clamp(length, min_guess, 2.0);
  }
  return fit_from(start, fits_rates, guesses);
}

}  // namespace yoke::phylo
