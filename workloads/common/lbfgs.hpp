#pragma once

// Unconstrained minimisation by limited-memory BFGS (Nocedal 1980).

#include <cstddef>
#include <functional>
#include <vector>

namespace yoke {

/// A function's value and gradient at one point.
struct ValueAndGradient {
  double value = 0;
  std::vector<double> gradient;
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
};

/// A point of the search, with the objective's value and gradient there.
struct LbfgsIterate {
  std::vector<double> x;
  double value = 0;
  std::vector<double> gradient;
};

/// Searches for a local minimum from `start`, and returns the point at which the search ended.
///
/// Every step lowers the value. Besides by the rules in `options`, the search ends when not even a step down the
/// gradient does so. The objective may return infinity or NaN where it is undefined, except at `start`; the step is
/// then shortened. Its exceptions pass to the caller.
LbfgsIterate lbfgs_minimize(const LbfgsObjective& objective, std::vector<double> start, const LbfgsOptions& options);

}  // namespace yoke
