#include "jobs/objective.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace yoke::phylo {
namespace {

constexpr double difference_step = 0x1p-21;
/// Data that says nothing about a coordinate gives it no curvature.
constexpr double min_curvature = 1e-3;

/// Appends the derivative and the curvature by a parameter that `shifted` has raised by `difference_step`.
void add_parameter(const Patterns& patterns, const Evaluator::Values& centre, const Evaluator::Values& shifted,
                   ValueAndGradient& found) {
  found.gradient.push_back((centre.log_likelihood - shifted.log_likelihood) / difference_step);
  double squares = 0;
  for (std::size_t i = 0; i < patterns.count; ++i)
    squares +=
        patterns.weights[i] * std::pow(shifted.pattern_log_likelihoods[i] - centre.pattern_log_likelihoods[i], 2);
  found.curvature.push_back(squares / (difference_step * difference_step));
}

}  // namespace

FitObjective::FitObjective(const Likelihood& likelihood, const TraversalInput& input, const Estimate& start,
                           bool fits_rates)
    : likelihood_(likelihood),
      coordinates_(likelihood.partitions(), start, fits_rates, input.min_fitted_length),
      traversal_(gradient_traversal(input)),
      without_gradient_(likelihood_traversal_for_fit(input)) {}

double FitObjective::log_likelihood(const Estimate& point) const {
  std::vector<Likelihood::Pending> pending;
  for (std::size_t i = 0; i < point.models.size(); ++i)
    pending.push_back(likelihood_.start(i, point.rates[i], without_gradient_, point.models[i], point.lengths, false));
  double sum = 0;
  for (Likelihood::Pending& each : pending) sum += each.get().log_likelihood;
  return sum;
}

ValueAndGradient FitObjective::operator()(std::vector<double> x) const {
  const Estimate point = coordinates_.point_at(x);
  std::vector<Likelihood::Pending> at_centre;
  std::vector<std::pair<std::size_t, Likelihood::Pending>> shifted;
  for (std::size_t partition = 0; partition < point.models.size(); ++partition) {
    const IndexRange own = coordinates_.of_model(partition);
    const double rate = point.rates[partition];
    at_centre.push_back(
        likelihood_.start(partition, rate, traversal_, point.models[partition], point.lengths, own.end > own.begin));
    for (std::size_t i = own.begin; i < own.end; ++i) {
      const double before = std::exchange(x[i], x[i] + difference_step);
      shifted.emplace_back(partition, likelihood_.start(partition, rate, without_gradient_,
                                                        coordinates_.model_at(partition, x), point.lengths, true));
      x[i] = before;
    }
  }
  std::vector<Evaluator::Values> centre;
  for (Likelihood::Pending& pending : at_centre) centre.push_back(pending.get());
  ValueAndGradient found;
  add_lengths_and_rates(point, centre, found);
  for (auto& [partition, pending] : shifted)
    add_parameter(likelihood_.partitions()[partition].patterns, centre[partition], pending.get(), found);
  prepare_step(x, point, found);
  return found;
}

void FitObjective::add_lengths_and_rates(const Estimate& point, std::span<const Evaluator::Values> of_partitions,
                                         ValueAndGradient& found) const {
  const std::vector<double>& lengths = point.lengths;
  found.gradient.resize(lengths.size());
  found.curvature.resize(lengths.size());
  std::vector<double> by_log_rates;
  std::vector<double> substitutions;  // the curvature by the logarithm of a rate is about their number
  for (const Evaluator::Values& values : of_partitions) {
    found.value -= values.log_likelihood;
    by_log_rates.push_back(-std::inner_product(lengths.begin(), lengths.end(), values.by_lengths.begin(), 0.0));
    substitutions.push_back(0);
    for (std::size_t branch = 0; branch < lengths.size(); ++branch) {
      found.gradient[branch] -= values.by_lengths[branch];
      found.curvature[branch] += values.squares[branch];
      substitutions.back() += lengths[branch] * lengths[branch] * values.squares[branch];
    }
  }
  std::ranges::copy(coordinates_.by_free_rates(point.rates, by_log_rates), std::back_inserter(found.gradient));
  for (const std::size_t partition : coordinates_.partitions_with_free_rate())
    found.curvature.push_back(substitutions[partition]);
}

void FitObjective::prepare_step(std::span<const double> x, const Estimate& point, ValueAndGradient& found) const {
  double sites = 0;
  for (std::size_t i = 0; i < point.rates.size(); ++i)
    sites += point.rates[i] * static_cast<double>(likelihood_.partitions()[i].patterns.sites);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Coordinates::Bounds& bounds = coordinates_.bounds()[i];
    double& curvature = found.curvature[i] = std::max(found.curvature[i], min_curvature);
    double lowest = x[i] - bounds.max_step;
    if (i < point.lengths.size()) {
      // With k substitutions on a branch of length t, the log-likelihood is about k ln t - sites t. This is the
      // curvature with which a Newton step reaches the top of that.
      const double substitutions = curvature * x[i] * x[i];
      const double relative_step = -found.gradient[i] / (curvature * x[i]);
      curvature *= std::max(1 - relative_step, std::clamp(sites / (curvature * x[i]), 0.02, 1.0));
      if (substitutions > 0.3) lowest = x[i] / 5;  // near 0, the likelihood would fall steeply
    }
    found.lower.push_back(std::max(bounds.lower, lowest));
    found.upper.push_back(std::min(bounds.upper, x[i] + bounds.max_step));
  }
}

}  // namespace yoke::phylo
