// The SIMD kernel for transition matrices. It computes in double, whatever the precision of the partials.

#if defined(YOKE_PHYLO_MATRICES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_MATRICES_INL
#undef YOKE_PHYLO_MATRICES_INL
#else
#define YOKE_PHYLO_MATRICES_INL
#endif

#include "kernels/backend.hpp"
#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

/// Computes one matrix for all categories. `States` is the number of states, or 0 to read it from the shape.
template <class Real, std::size_t States>
void compute_matrix(const Execution& execution, const MatrixStep& step, double* work) {
  const std::size_t states = States > 0 ? States : execution.shape.states;
  const std::size_t stride = matrix_work_stride(states);
  double* product = work + states * stride;
  std::fill_n(work, states * stride, 0.0);
  for (unsigned category = 0; category < execution.shape.categories; ++category) {
    const MatrixExponential exponential(execution, step, category);
    for (unsigned k = 0; k < states; ++k) {
      const MatrixExponential::Factors factors = exponential.factors(k);
      const double* own = exponential.inverse + k * states;
      const double* other = exponential.inverse + factors.conjugate * states;
      for (std::size_t to = 0; to < states; ++to)
        work[k * stride + to] = factors.own * own[to] + factors.other * other[to];
    }
    multiply<false, 1, double>({exponential.vectors, states}, {work, stride}, states, product);
    for (unsigned from = 0; from < states; ++from) {
      Real* row = matrix_row<Real>(execution, step.destination, category, from);
      const double* found = product + from * stride;
      for (std::size_t to = 0; to < states; ++to) row[to] = static_cast<Real>(exponential.entry(found[to], false));
      row[from] = static_cast<Real>(exponential.entry(found[from], true));
      exponential.fill_ambiguous_columns(execution, row);
    }
  }
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
