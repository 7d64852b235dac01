// The SIMD kernel for transition matrices. It computes in double, whatever the precision of the partials.

#if defined(YOKE_PHYLO_MATRICES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_MATRICES_INL
#undef YOKE_PHYLO_MATRICES_INL
#else
#define YOKE_PHYLO_MATRICES_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include "kernels/backend.hpp"
#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

template <class Real>
void compute_matrix(const Execution& execution, const MatrixStep& step, double* work) {
  const std::size_t states = execution.shape.states;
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
    multiply<false, double>({exponential.vectors, states}, {work, stride}, states, states, product);
    for (unsigned from = 0; from < states; ++from) {
      Real* row = matrix_row<Real>(execution, step.destination, category, from);
      const double* found = product + from * stride;
      for (std::size_t to = 0; to < states; ++to) row[to] = static_cast<Real>(exponential.entry(found[to], false));
      row[from] = static_cast<Real>(exponential.entry(found[from], true));
      exponential.fill_ambiguous_columns(execution, row);
    }
  }
}

/// Sets `factors` to what `MatrixExponential::factors` gives for four real eigenvalues.
HWY_INLINE void four_real_factors(const MatrixExponential& exponential, double* factors) {
  const RowTag tag;
  for (std::size_t k = 0; k < 4; k += row_lanes) {
    const auto values = hn::LoadU(tag, exponential.inverse + 16 + k);
    const auto exponent = hn::Mul(values, hn::Set(tag, exponential.time));
    const auto bounded = hn::Min(hn::Max(exponent, hn::Set(tag, -700.0)), hn::Set(tag, 700.0));
    auto found = exponential.derivative > 0 ? hn::Exp(tag, bounded) : hn::Expm1(tag, bounded);
    for (unsigned order = 0; order < exponential.derivative; ++order)
      found = hn::Mul(found, hn::Mul(values, hn::Set(tag, exponential.rate)));
    hn::StoreU(hn::IfThenElse(hn::Eq(exponent, exponent), found, exponent), tag, factors + k);  // keep a NaN
  }
}

/// Writes the columns of single states, given the factors of four real eigenvalues.
template <class Real>
HWY_INLINE void four_state_rows(const MatrixExponential& exponential, const double* factors, Real* rows,
                                std::size_t width) {
  const RowTag tag;
  for (std::size_t to = 0; to < 4; to += row_lanes) {
    std::array<hn::Vec<RowTag>, 4> scaled;
    for (std::size_t k = 0; k < 4; ++k)
      scaled[k] = hn::Mul(hn::Set(tag, factors[k]), hn::LoadU(tag, exponential.inverse + 4 * k + to));
    for (std::size_t from = 0; from < 4; ++from) {
      auto sum = hn::Mul(hn::Set(tag, exponential.vectors[4 * from]), scaled[0]);
      for (std::size_t k = 1; k < 4; ++k)
        sum = hn::MulAdd(hn::Set(tag, exponential.vectors[4 * from + k]), scaled[k], sum);
      if (exponential.derivative == 0) {
        static constexpr std::array<double, 7> unit{0, 0, 0, 1, 0, 0, 0};
        sum = hn::Add(sum, hn::LoadU(tag, &unit[3 + to - from]));
        sum = hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(tag)), sum);
      }
      if constexpr (std::is_same_v<Real, double>) {
        hn::StoreU(sum, tag, rows + from * width + to);
      } else {
        hn::StoreU(hn::DemoteTo(hn::Rebind<Real, RowTag>(), sum), hn::Rebind<Real, RowTag>(), rows + from * width + to);
      }
    }
  }
}

template <class Real>
void compute_four_state_matrix(const Execution& execution, const MatrixStep& step, double* work) {
  // The exponentials of a few categories come first, so that their long latencies overlap.
  constexpr unsigned group = 8;
  const unsigned categories = execution.shape.categories;
  const std::size_t width = execution.shape.matrix_width();
  for (unsigned first = 0; first < categories; first += group) {
    const unsigned count = std::min(group, categories - first);
    for (unsigned i = 0; i < count; ++i) {
      const MatrixExponential exponential(execution, step, first + i);
      const double* conjugate_offsets = exponential.inverse + 24;
      if (conjugate_offsets[0] != 0 || conjugate_offsets[1] != 0 || conjugate_offsets[2] != 0)
        return compute_matrix<Real>(execution, step, work);
      four_real_factors(exponential, work + std::size_t{4} * i);
    }
    for (unsigned i = 0; i < count; ++i) {
      const MatrixExponential exponential(execution, step, first + i);
      Real* rows = matrix_row<Real>(execution, step.destination, first + i, 0);
      four_state_rows(exponential, work + std::size_t{4} * i, rows, width);
      for (std::size_t from = 0; from < 4; ++from) exponential.fill_ambiguous_columns(execution, rows + from * width);
    }
  }
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
