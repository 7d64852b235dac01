// The reference back end: plain loops that define the results that the SIMD and GPU kernels must match.

#include <vector>

#include "kernels/backend.hpp"
#include "kernels/pattern.hpp"

namespace yoke::phylo::kernels {
namespace {

template <class Real>
void compute_matrix_reference(const Execution& execution, const MatrixStep& step, double* /*work*/) {
  const std::size_t states = execution.shape.states;
  for (unsigned category = 0; category < execution.shape.categories; ++category) {
    const MatrixExponential exponential(execution, step, category);
    std::vector<MatrixExponential::Factors> factors(states);
    for (unsigned k = 0; k < states; ++k) factors[k] = exponential.factors(k);
    for (unsigned from = 0; from < states; ++from) {
      Real* row = matrix_row<Real>(execution, step.destination, category, from);
      for (unsigned to = 0; to < states; ++to) {
        double sum = 0;
        for (unsigned k = 0; k < states; ++k) {
          sum += exponential.vectors[from * states + k] *
                 (factors[k].own * exponential.inverse[k * states + to] +
                  factors[k].other * exponential.inverse[factors[k].conjugate * states + to]);
        }
        row[to] = static_cast<Real>(exponential.entry(sum, from == to));
      }
      exponential.fill_ambiguous_columns(execution, row);
    }
  }
}

/// Runs one step on one pattern, and returns what that adds to the step's sum, if it has one.
template <class Real>
double run_step_reference(const TileView<Real>& tile, Pattern<Real>& pattern, const Step& step) {
  const auto multiply = [&](Branch second, Real* product) {
    for (unsigned category = 0; category < tile.shape.categories; ++category) {
      for (unsigned state = 0; state < tile.shape.states; ++state) {
        product[pattern.index_of(category, state)] =
            pattern.propagate(step.first, category, state) * pattern.propagate(second, category, state);
      }
    }
  };
  switch (step.action) {
    case Action::combine:
      multiply(step.second, tile.partials(step.destination));
      for (unsigned row = 0; row < tile.shape.scale_rows(); ++row) pattern.rescale(step, row);
      return 0;
    case Action::add_term:
      multiply(step.second, tile.work_partials);
      pattern.add_term(step);
      return 0;
    case Action::sum_logs: return pattern.sum_logs();
    case Action::derivative:
      multiply(step.second, tile.work_partials);
      pattern.begin_derivative(step);
      multiply({step.second.node, step.derivative_matrix}, tile.work_partials);
      return pattern.end_derivative(step);
    default:
      for (unsigned row = 0; row < tile.shape.scale_rows(); ++row) pattern.change_scale(step, row);
      return 0;
  }
}

template <class Real>
void run_tile_reference(const Execution& execution, std::size_t index, std::byte* workspace, ExactSum* sums) {
  const TileView<Real> tile(execution, index, workspace);
  std::vector<Pattern<Real>> patterns;
  for (unsigned pattern = 0; pattern < tile_patterns; ++pattern) patterns.emplace_back(tile, pattern);
  for (std::size_t number = 0; number < execution.step_count; ++number) {
    const Step& step = execution.steps[number];
    double sum = 0;
    for (Pattern<Real>& pattern : patterns) sum += run_step_reference(tile, pattern, step);
    if (step.action == Action::sum_logs || step.action == Action::derivative)
      sums[step.destination] += ExactSum::of(sum);
  }
}

}  // namespace

CpuBackend reference_backend(const ProgramShape& shape) {
  if (shape.real_bytes == sizeof(float)) return {compute_matrix_reference<float>, run_tile_reference<float>};
  return {compute_matrix_reference<double>, run_tile_reference<double>};
}

}  // namespace yoke::phylo::kernels
