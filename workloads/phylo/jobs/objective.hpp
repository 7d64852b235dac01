#pragma once

#include "common/lbfgs.hpp"
#include "jobs/coordinates.hpp"
#include "jobs/likelihood.hpp"

namespace yoke::phylo {

/// The function that a fit minimises: the negative log-likelihood, in the `Coordinates`.
///
/// It estimates the curvature by each coordinate as the sum of the squares of the sites' derivatives, which needs no
/// further traversal. With that, the lengths converge in about eight steps.
class FitObjective {
 public:
  FitObjective(const Likelihood& likelihood, const TraversalInput& input, const Estimate& start, bool fits_rates);

  const Coordinates& coordinates() const { return coordinates_; }
  double log_likelihood(const Estimate& point) const;
  /// One traversal of each partition gives the log-likelihood and its derivatives by all lengths and rates. The
  /// derivative by each parameter of a model is a forward difference, which takes one more traversal of its partition.
  ValueAndGradient operator()(std::vector<double> x) const;

 private:
  void add_lengths_and_rates(const Estimate& point, std::span<const Evaluator::Values> of_partitions,
                             ValueAndGradient& found) const;
  /// Bounds the next step, and adjusts the curvatures of the lengths to it.
  void prepare_step(std::span<const double> x, const Estimate& point, ValueAndGradient& found) const;

  const Likelihood& likelihood_;
  Coordinates coordinates_;
  Traversal traversal_;
  Traversal without_gradient_;
};

}  // namespace yoke::phylo
