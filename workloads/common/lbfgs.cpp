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
  return {std::move(x), result.value, std::move(result.gradient)};
}

/// Estimates the inverse Hessian from how the gradient changed over the last few steps.
class InverseHessian {
 public:
  explicit InverseHessian(std::size_t history_size) : history_size_(history_size) {}

  bool has_history() const { return !history_.empty(); }
  void clear() { history_.clear(); }

  /// Records a step. One without positive curvature is ignored, which keeps the estimate positive definite.
  void update(const LbfgsIterate& from, const LbfgsIterate& to) {
    PastStep step{add_scaled(to.x, -1, from.x), add_scaled(to.gradient, -1, from.gradient)};
    step.curvature = dot(step.x_change, step.gradient_change);
    if (!(step.curvature > 0)) return;
    if (history_.size() == history_size_) history_.pop_front();
    history_.push_back(std::move(step));
  }

  /// Returns the quasi-Newton step, by the two-loop recursion. Without a history, that is the negative gradient.
  Vector descent_direction(const Vector& gradient) const {
    Vector direction = gradient;
    for (double& component : direction) component = -component;
    if (!has_history()) return direction;

    Vector alphas(history_.size());
    for (std::size_t i = history_.size(); i-- > 0;) {
      alphas[i] = dot(history_[i].x_change, direction) / history_[i].curvature;
      direction = add_scaled(std::move(direction), -alphas[i], history_[i].gradient_change);
    }
    const PastStep& last = history_.back();
    const double scale = last.curvature / dot(last.gradient_change, last.gradient_change);
    for (double& component : direction) component *= scale;
    for (std::size_t i = 0; i < history_.size(); ++i) {
      const double beta = dot(history_[i].gradient_change, direction) / history_[i].curvature;
      direction = add_scaled(std::move(direction), alphas[i] - beta, history_[i].x_change);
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

/// Searches along `direction` for a point that meets the Wolfe conditions. It shortens the step until the value falls
/// enough, or lengthens it while the slope stays nearly as steep. Returns the lowest point that fell enough, if any.
///
/// A quasi-Newton step is tried at its full length first. A plain gradient has no meaningful length, so the first trial
/// is then a fraction of `max_step`.
std::optional<LbfgsIterate> line_search(const LbfgsObjective& objective, const LbfgsIterate& from,
                                        const Vector& direction, bool is_quasi_newton, double max_step) {
  constexpr int max_trials = 20;
  constexpr double sufficient_decrease = 1e-4;
  constexpr double sufficient_flattening = 0.9;

  const double descent_rate = -dot(direction, from.gradient);
  if (!(descent_rate > 0)) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(direction);
  const double max_length = max_step / std::max(-lowest, highest);
  double length = is_quasi_newton ? std::min(1.0, max_length) : max_length / 8;
  std::optional<LbfgsIterate> best;
  for (int trial = 0; trial < max_trials; ++trial) {
    LbfgsIterate next = evaluate_at(objective, add_scaled(from.x, length, direction));
    const double decrease = from.value - next.value;
    if (decrease > sufficient_decrease * length * descent_rate && (!best || next.value < best->value)) {
      best = std::move(next);
      if (-dot(direction, best->gradient) < sufficient_flattening * descent_rate || length == max_length) break;
      length = std::min(4 * length, max_length);
    } else if (best) {
      break;
    } else {
      // Go back to the minimum of the interpolating parabola, but to between a tenth and a half of the length.
      const double fraction = length * descent_rate / (2 * (length * descent_rate - decrease));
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
    const Vector direction = inverse_hessian.descent_direction(current.gradient);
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
    const std::size_t window = options.improvement_window;
    if (values.size() > window && values[values.size() - 1 - window] - current.value < options.min_improvement) break;
  }
  return current;
}

}  // namespace yoke
