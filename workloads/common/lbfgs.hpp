#pragma once

// Minimisation by limited-memory BFGS (Nocedal 1980), with optional bounds and a diagonal preconditioner.

#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

namespace yoke {

/// A function's value and gradient at one point.
struct ValueAndGradient {
  double value = 0;
  std::vector<double> gradient;
  /// Positive estimates of the second derivative by each coordinate, or empty. Good ones save most of the steps.
  std::vector<double> curvature;
  /// The range of each coordinate for the next step, or empty. It must contain the point itself.
  std::vector<double> lower;
  std::vector<double> upper;
};

/// The function to minimise.
using LbfgsObjective = std::function<ValueAndGradient(const std::vector<double>& x)>;

/// The limits and stopping rules of `lbfgs_minimize`. The search ends as soon as any one rule applies.
struct LbfgsOptions {
  /// How many past steps are used to estimate the curvature. It must be at least 1.
  std::size_t history_size = 10;
  /// The most that one step may change any coordinate.
  double max_step = 1;
  int max_iterations = 1000;
  /// The search ends when no component of the gradient is larger than this in magnitude.
  double gradient_tolerance = 0;
  /// The search ends when the last `improvement_window` steps together have lowered the value by less than this.
  double min_improvement = 0;
  std::size_t improvement_window = 1;
  /// That rule waits until the next step is expected to lower the value by less than this.
  double min_expected_improvement = HUGE_VAL;
};

/// A point of the search, with the objective's value and gradient there.
struct LbfgsIterate : ValueAndGradient {
  std::vector<double> x;
};

/// Searches for a local minimum from `start`, and returns the point at which the search ended.
///
/// Every step lowers the value. Besides by the rules in `options`, the search ends when not even a step down the
/// gradient does so. The objective may return infinity or NaN where it is undefined, except at `start`; the step is
/// then shortened. Its exceptions pass to the caller.
LbfgsIterate lbfgs_minimize(const LbfgsObjective& objective, std::vector<double> start, const LbfgsOptions& options);

}  // namespace yoke
