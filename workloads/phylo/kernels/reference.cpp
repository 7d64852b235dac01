// The reference back end: plain loops that define the results that the SIMD and GPU kernels must match.

#include <span>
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

/// Runs one step on one pattern, and adds to `sums`, which are those from the step's `destination` on.
template <class Real>
void run_step_reference(const TileView<Real>& tile, Pattern<Real>& pattern, const Step& step, std::span<double> sums) {
  const unsigned states = tile.shape.states;
  const auto fill = [&](Real* out, const auto& value_of) {
    for (unsigned category = 0; category < tile.shape.categories; ++category) {
      for (unsigned state = 0; state < states; ++state)
        out[pattern.index_of(category, state)] = value_of(category, state);
    }
  };
  const auto multiply = [&](Branch first, Branch second, Real* product) {
    fill(product, [&](unsigned category, unsigned state) {
      return pattern.propagate(first, category, state) * pattern.propagate(second, category, state);
    });
  };
  switch (step.action) {
    case Action::combine: multiply(step.first, step.second, tile.partials(step.destination)); break;
    case Action::propagate_down:
      multiply({step.first.node}, step.second, tile.work_partials);
      fill(tile.partials(step.destination),
           [&](unsigned category, unsigned state) { return pattern.propagate_down(step.first, category, state); });
      break;
    case Action::add_term: multiply(step.first, step.second, tile.work_partials); return pattern.add_term(step);
    case Action::sum_logs: sums[0] += pattern.sum_logs(); return;
    case Action::derivative:
      multiply(step.first, step.second, tile.work_partials);
      pattern.sum_rows(step, tile.row_scratch);
      multiply(step.first, {step.second.node, step.derivative_matrix}, tile.work_partials);
      pattern.sum_rows(step, tile.row_slopes);
      sums[0] += pattern.weighted(pattern.derivative());
      sums[1] += pattern.weighted(std::pow(pattern.derivative(), 2));
      return;
    case Action::cross_products:
      multiply(step.first, step.second, tile.work_partials);
      pattern.sum_rows(step, tile.row_scratch);
      multiply({}, step.second, tile.work_partials);
      for (unsigned i = 0; i < states * states; ++i) sums[i] += pattern.cross_product(step, i / states, i % states);
      return;
    default:
      for (unsigned row = 0; row < tile.shape.scale_rows(); ++row) pattern.change_scale(step, row);
      return;
  }
  for (unsigned row = 0; row < tile.shape.scale_rows(); ++row) pattern.rescale(step, row);
}

template <class Real>
void run_tile_reference(const Execution& execution, std::size_t index, std::byte* workspace, ExactSum* sums) {
  const TileView<Real> tile(execution, index, workspace);
  std::vector<Pattern<Real>> patterns;
  for (unsigned pattern = 0; pattern < tile.patterns; ++pattern) patterns.emplace_back(tile, pattern);
  for (const Step& step : std::span(execution.steps, execution.step_count)) {
    std::vector<double> own(step.sum_count(tile.shape));
    for (Pattern<Real>& pattern : patterns) run_step_reference(tile, pattern, step, own);
    for (std::size_t i = 0; i < own.size(); ++i) sums[step.destination + i] += ExactSum::of(own[i]);
  }
}

}  // namespace

CpuBackend reference_backend(const ProgramShape& shape) {
  if (shape.real_bytes == sizeof(float)) return {compute_matrix_reference<float>, run_tile_reference<float>};
  return {compute_matrix_reference<double>, run_tile_reference<double>};
}

}  // namespace yoke::phylo::kernels
