// Each iteration gets a direction from an estimate of the inverse Hessian, and then searches along it.

#include "common/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>
#include <utility>

namespace yoke {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// Returns a + factor * b.
Vector add_scaled(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

LbfgsIterate evaluate_at(const LbfgsObjective& objective, Vector x) {
  ValueAndGradient result = objective(x);
  return {std::move(result), std::move(x)};
}

/// Returns `values` with 0 for each coordinate that is at a bound, and that the gradient presses against it.
Vector without_blocked(Vector values, const LbfgsIterate& at) {
  for (std::size_t i = 0; i < at.lower.size(); ++i) {
    if (at.x[i] == (at.gradient[i] > 0 ? at.lower[i] : at.upper[i])) values[i] = 0;
  }
  return values;
}

/// Returns whether the curvatures have changed by more than a factor of two over a step, on average along it.
bool is_far_from_quadratic(const LbfgsIterate& from, const LbfgsIterate& to) {
  double excess = 0;
  for (std::size_t i = 0; i < from.curvature.size(); ++i) {
    const double change = std::log2(to.curvature[i] / from.curvature[i]);
    excess += std::pow(to.x[i] - from.x[i], 2) * from.curvature[i] * (change * change - 1);
  }
  return excess > 0;
}

/// Estimates the inverse Hessian from how the gradient changed over the last few steps.
class InverseHessian {
 public:
  explicit InverseHessian(std::size_t history_size) : history_size_(history_size) {}

  bool has_history() const { return !history_.empty(); }
  void clear() { history_.clear(); }

  /// Records a step. One without positive curvature is ignored, which keeps the estimate positive definite.
  void update(const LbfgsIterate& from, const LbfgsIterate& to) {
    if (is_far_from_quadratic(from, to)) return clear();
    PastStep step{add_scaled(to.x, -1, from.x), add_scaled(to.gradient, -1, from.gradient)};
    if (!(dot(step.x_change, step.gradient_change) > 0)) return;
    if (history_.size() == history_size_) history_.pop_front();
    history_.push_back(std::move(step));
  }

  /// Returns the quasi-Newton step for the coordinates that are not blocked, by the two-loop recursion.
  Vector descent_direction(const LbfgsIterate& at) const {
    std::vector<PastStep> steps;
    for (const PastStep& whole : history_) {
      PastStep step{without_blocked(whole.x_change, at), without_blocked(whole.gradient_change, at)};
      step.curvature = dot(step.x_change, step.gradient_change);
      if (step.curvature > 0) steps.push_back(std::move(step));
    }
    Vector direction = without_blocked(at.gradient, at);
    for (double& component : direction) component = -component;
    Vector alphas(steps.size());
    for (std::size_t i = steps.size(); i-- > 0;) {
      alphas[i] = dot(steps[i].x_change, direction) / steps[i].curvature;
      direction = add_scaled(std::move(direction), -alphas[i], steps[i].gradient_change);
    }
    if (!at.curvature.empty()) {
      std::ranges::transform(direction, at.curvature, direction.begin(), std::divides());
    } else if (!steps.empty()) {
      const double scale = steps.back().curvature / dot(steps.back().gradient_change, steps.back().gradient_change);
      for (double& component : direction) component *= scale;
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double beta = dot(steps[i].gradient_change, direction) / steps[i].curvature;
      direction = add_scaled(std::move(direction), alphas[i] - beta, steps[i].x_change);
    }
    return direction;
  }

 private:
  struct PastStep {
    Vector x_change;
    Vector gradient_change;
    double curvature = 0;  ///< The dot product of the two.
  };

  std::size_t history_size_;
  std::deque<PastStep> history_;
};

Vector moved_within_bounds(const LbfgsIterate& from, double length, const Vector& direction) {
  Vector x = add_scaled(from.x, length, direction);
  for (std::size_t i = 0; i < from.lower.size(); ++i) x[i] = std::clamp(x[i], from.lower[i], from.upper[i]);
  return x;
}

/// A quasi-Newton step is tried at its full length first. A step from curvatures alone ignores that coordinates can
/// stand in for each other, so it is shortened. A plain gradient has no meaningful length, so the first trial is then a
/// fraction of `max_step`.
double first_length(const LbfgsIterate& from, bool is_quasi_newton, double max_length) {
  if (is_quasi_newton) return std::min(1.0, max_length);
  return from.curvature.empty() ? max_length / 8 : std::min(0.7, max_length);
}

/// Searches along `direction` for a point that meets the Wolfe conditions. It shortens the step until the value falls
/// enough, or lengthens it while the slope stays nearly as steep. Returns the lowest point that fell enough, if any.
std::optional<LbfgsIterate> line_search(const LbfgsObjective& objective, const LbfgsIterate& from,
                                        const Vector& direction, bool is_quasi_newton, double max_step) {
  constexpr int max_trials = 20;
  constexpr double sufficient_decrease = 1e-4;
  constexpr double sufficient_flattening = 0.9;

  if (!(dot(direction, from.gradient) < 0)) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(direction);
  const double max_length = max_step / std::max(-lowest, highest);
  double length = first_length(from, is_quasi_newton, max_length);
  std::optional<LbfgsIterate> best;
  for (int trial = 0; trial < max_trials; ++trial) {
    Vector x = moved_within_bounds(from, length, direction);
    if (x == (best ? best->x : from.x)) break;
    const Vector step = add_scaled(x, -1, from.x);
    const double by_slope = -dot(step, from.gradient);
    if (!(by_slope > 0)) {  // the bounds have turned the step uphill
      if (best) break;
      length /= 4;
      continue;
    }
    LbfgsIterate next = evaluate_at(objective, std::move(x));
    const double decrease = from.value - next.value;
    if (decrease > sufficient_decrease * by_slope && (!best || next.value < best->value)) {
      best = std::move(next);
      const Vector further = add_scaled(moved_within_bounds(from, 2 * length, direction), -1, best->x);
      if (-dot(further, best->gradient) < sufficient_flattening * by_slope || length == max_length) break;
      length = std::min(4 * length, max_length);
    } else if (best) {
      break;
    } else {
      // Go back to the minimum of the interpolating parabola, but to between a tenth and a half of the length.
      const double fraction = by_slope / (2 * (by_slope - decrease));
      length *= fraction > 0.1 ? std::min(fraction, 0.5) : 0.1;
    }
  }
  return best;
}

}  // namespace

LbfgsIterate lbfgs_minimize(const LbfgsObjective& objective, std::vector<double> start, const LbfgsOptions& options) {
  const auto is_negligible = [&](double component) { return std::abs(component) <= options.gradient_tolerance; };
  LbfgsIterate current = evaluate_at(objective, std::move(start));
  InverseHessian inverse_hessian(options.history_size);
  Vector values{current.value};
  for (int iteration = 0; iteration < options.max_iterations; ++iteration) {
    if (std::ranges::all_of(current.gradient, is_negligible)) break;
    const Vector direction = inverse_hessian.descent_direction(current);
    const std::size_t window = options.improvement_window;
    if (values.size() > window && values[values.size() - 1 - window] - current.value < options.min_improvement &&
        -dot(direction, current.gradient) / 2 < options.min_expected_improvement)
      break;
    std::optional<LbfgsIterate> next =
        line_search(objective, current, direction, inverse_hessian.has_history(), options.max_step);
    if (!next) {
      if (!inverse_hessian.has_history()) break;
      inverse_hessian.clear();  // The estimate may be poor, so try again along the gradient.
      continue;
    }
    inverse_hessian.update(current, *next);
    current = std::move(*next);
    values.push_back(current.value);
  }
  return current;
}

}  // namespace yoke
