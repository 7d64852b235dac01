// Fits by L-BFGS. Each bounded parameter is mapped to an unbounded coordinate, so the search needs no constraints.

#include "jobs/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "common/lbfgs.hpp"
#include "jobs/taxa.hpp"

namespace yoke::phylo {
namespace {

/// Maps an unbounded coordinate x to a value between two bounds, by a squared sine. An optimum at a bound then becomes
/// a smooth stationary point in x.
struct BoundedTransform {
  double value(double x) const { return lower + (upper - lower) * std::pow(std::sin(x / scale), 2); }
  double derivative(double x) const { return (upper - lower) * std::sin(2 * x / scale) / scale; }
  double coordinate(double value) const {
    return scale * std::asin(std::sqrt(std::clamp((value - lower) / (upper - lower), margin, 1 - margin)));
  }

  double lower;
  double upper;
  double scale;
  double margin = 1e-6;  ///< How near to a bound a search may start, as a share of the range.
};

// The bounds are IQ-TREE's, except for the least length. The first scale makes a short branch's coordinate the square
// root of its length, in which the likelihood has about the same curvature for all branches. The other scales give the
// model's parameters a similar curvature.
constexpr BoundedTransform length_transform(double min_length) { return {min_length, 10, 3.16, min_length}; }
constexpr BoundedTransform log_ratio_transform{-9.21034, 4.60517, 3};
constexpr BoundedTransform log_frequency_transform{-9.21, 9.21, 4};
constexpr BoundedTransform log_alpha_transform{-3.912023, 6.907755, 2};
constexpr BoundedTransform invariable_transform{1e-6, 0.9999, 0.3};

/// Finds the maximum to about 0.0001 log units. In the coordinates above, a step of 0.1 is a large one.
constexpr LbfgsOptions fit_options{
    .history_size = 40, .max_step = 0.2, .max_iterations = 5000, .min_improvement = 1e-4, .improvement_window = 10};

/// Calls `visit(value, transform)` on each free parameter, and stores the value that `visit` leaves. Rates, the gamma
/// shape and frequencies are passed as logarithms.
template <class Visit>
void visit_free_parameters(Model& model, Visit visit) {
  const auto visit_logarithms = [&](ParameterGroup& group, const BoundedTransform& transform, double unit) {
    for (std::size_t i = 0; group.is_free && i < group.values.size(); ++i) {
      double logarithm = std::log(group.values[i] / unit);
      visit(logarithm, transform);
      group.values[i] = std::exp(logarithm);
    }
  };
  visit_logarithms(model.rates, log_ratio_transform, 1);
  visit_logarithms(model.alpha, log_alpha_transform, 1);
  if (model.invariable.is_free) visit(model.invariable.values[0], invariable_transform);
  if (!model.frequencies.is_free) return;
  std::vector<double>& frequencies = model.frequencies.values;
  for (double& frequency : frequencies) frequency = std::max(frequency, 1e-4);
  visit_logarithms(model.frequencies, log_frequency_transform, 1.0 / static_cast<double>(frequencies.size()));
  const double sum = std::reduce(frequencies.begin(), frequencies.end());
  for (double& frequency : frequencies) frequency /= sum;
}

/// The function that a fit minimises: the negative log-likelihood. Its coordinates are those of the branch lengths,
/// followed by those of the model's free parameters.
class FitObjective {
 public:
  FitObjective(const Evaluator& evaluator, const TraversalInput& input, const Model& model,
               const std::vector<double>& state_sets)
      : evaluator_(evaluator),
        model_(model),
        state_sets_(state_sets),
        branches_(input.tips.size() - 1),
        lengths_(length_transform(input.min_fitted_length)),
        traversal_(gradient_traversal(input)),
        without_gradient_(traversal_) {
    auto& steps = without_gradient_.steps;
    steps.erase(std::ranges::find(steps, kernels::Action::sum_logs, &kernels::Step::action) + 1, steps.end());
    without_gradient_.has_gradient = false;
  }

  std::vector<double> coordinates_of(Estimate point) const {
    for (double& length : point.lengths) length = lengths_.coordinate(length);
    visit_free_parameters(point.model, [&](double value, const BoundedTransform& transform) {
      point.lengths.push_back(transform.coordinate(value));
    });
    return point.lengths;
  }

  Estimate point_at(const std::vector<double>& x) const {
    Estimate point{model_};
    auto next = x.begin();
    while (point.lengths.size() < branches_) point.lengths.push_back(lengths_.value(*next++));
    visit_free_parameters(point.model,
                          [&](double& value, const BoundedTransform& transform) { value = transform.value(*next++); });
    return point;
  }

  /// Minimises from the best of several guesses at the branch lengths. Returns nothing if each has likelihood 0.
  std::optional<Estimate> minimize_from(const std::vector<std::vector<double>>& guesses) const {
    std::vector<double> best;
    double best_log_likelihood = -HUGE_VAL;
    for (const std::vector<double>& lengths : guesses) {
      std::vector<double> x = coordinates_of({model_, lengths});
      const double log_likelihood = start(without_gradient_, x).get().sums[0];
      if (log_likelihood > best_log_likelihood) {
        best = std::move(x);
        best_log_likelihood = log_likelihood;
      }
    }
    if (best.empty()) return std::nullopt;
    const auto objective = [this](const std::vector<double>& x) { return evaluate(x); };
    return point_at(lbfgs_minimize(objective, std::move(best), fit_options).x);
  }

 private:
  /// One traversal gives the log-likelihood and its derivatives by all branch lengths. The derivative by each of the
  /// model's parameters is a forward difference, which takes one more traversal.
  ValueAndGradient evaluate(std::vector<double> x) const {
    constexpr double delta = 0x1p-22;
    Evaluator::Pending centre = start(traversal_, x);
    std::vector<Evaluator::Pending> shifted;
    for (std::size_t i = branches_; i < x.size(); ++i) {
      const double before = std::exchange(x[i], x[i] + delta);
      shifted.push_back(start(without_gradient_, x));
      x[i] = before;
    }
    const std::vector<double> sums = centre.get().sums;
    std::vector<double> gradient;
    for (std::size_t i = 0; i < branches_; ++i) gradient.push_back(-sums[i + 1] * lengths_.derivative(x[i]));
    for (Evaluator::Pending& each : shifted) gradient.push_back(-(each.get().sums[0] - sums[0]) / delta);
    return {-sums[0], std::move(gradient)};
  }

  Evaluator::Pending start(const Traversal& traversal, const std::vector<double>& x) const {
    const Estimate point = point_at(x);
    return evaluator_.start({traversal, PackedProcess(process_of(point.model), state_sets_), point.lengths});
  }

  const Evaluator& evaluator_;
  const Model& model_;
  const std::vector<double>& state_sets_;
  std::size_t branches_;
  BoundedTransform lengths_;
  Traversal traversal_;
  Traversal without_gradient_;
};

/// Returns the model without rate variation among sites, and with its other parameters fixed.
Model with_one_rate(Model model) {
  model.alpha = model.invariable = {};
  model.gamma_categories = 1;
  model.rates.is_free = model.frequencies.is_free = false;
  return model;
}

}  // namespace

double min_fitted_length(std::size_t sites) { return std::min(1e-6, 1e-3 / static_cast<double>(sites)); }

Estimate fit(const Evaluator& evaluator, const TraversalInput& input, const Model& model,
             const std::vector<double>& state_sets) {
  const auto fit_from = [&](const Model& tried, const std::vector<std::vector<double>>& guesses) {
    TraversalInput own = input;
    own.weights = PackedProcess(process_of(tried), state_sets).weights;
    std::optional<Estimate> optimum = FitObjective(evaluator, own, tried, state_sets).minimize_from(guesses);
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
  // If the lengths start far too short, all sites favour the fastest rate category, and the search ends in that local
  // optimum. A fit without rate variation gives a safer guess.
  if (model.gamma_categories > 1) {
    guesses.push_back(fit_from(with_one_rate(model), guesses).lengths);
    for (double& length : guesses.back()) length = std::clamp(length, min_guess, 2.0);
  }
  return fit_from(model, guesses);
}

}  // namespace yoke::phylo
