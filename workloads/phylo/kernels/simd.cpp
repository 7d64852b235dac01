// The SIMD back end, with one site pattern in each lane. Highway compiles this file once for each instruction set.

#include <algorithm>
#include <limits>

#include "kernels/backend.hpp"
#include "kernels/pattern.hpp"
#include "kernels/prefetcher.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
// The other Highway headers must come after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "kernels/four_states-inl.hpp"
#include "kernels/matrices-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {
namespace {

/// Returns 2^exponent for whole exponents from -1022 to 0. A lower exponent gives 0, and a higher one gives 1.
HWY_INLINE Vector<double> exp2_clamped(Vector<double> exponent) {
  const Tag<double> tag;
  const Vector<double> bounded = hn::Min(hn::Max(exponent, hn::Set(tag, -1023.0)), hn::Zero(tag));
  const Vector<double> in_low_bits = hn::Add(bounded, hn::Set(tag, 0x1p52 + 1023));
  return hn::BitCast(tag, hn::ShiftLeft<52>(hn::BitCast(Tag<std::uint64_t>(), in_low_bits)));
}

/// Runs steps on all patterns of one tile. Its functions are vector versions of those in `Pattern`, which documents
/// them.
template <class Real>
class SimdTile {
 public:
  using Exponent = typename ScalingLimits<Real>::Exponent;
  template <class T>
  struct alignas(64) ByPattern : std::array<T, tile_patterns> {};

  explicit SimdTile(const TileView<Real>& tile) : tile_(tile) {}

  void run(const Step& step, PrefetchList<Real> prefetch, ExactSum* sums) {
    prefetch_ = prefetch;
    switch (step.action) {
      case Action::combine: return combine(step);
      case Action::add_term: return add_term(step);
      case Action::sum_logs: return sums[step.destination] += ExactSum::of(sum_logs());
      case Action::derivative: return sums[step.destination] += ExactSum::of(derivative(step));
      case Action::split_exponents:
      case Action::merge_exponents: return change_scale_scalar(step);
      default: return change_scale(step);
    }
  }

 private:
  static constexpr Tag<Real> tag{};
  static constexpr Tag<Exponent> exponent_tag{};
  static constexpr Tag<double> double_tag{};
  static constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr Exponent bias = std::numeric_limits<Real>::max_exponent - 1;

  std::size_t category_size() const { return std::size_t{shape_.states} * tile_patterns; }

  template <bool Multiplies>
  void propagate(Branch branch, Real* out) const {
    if (branch.node == none) {
      if (!Multiplies) std::fill_n(out, shape_.partials_size(), 1);
    } else if (branch.matrix == none) {
      const Real* values = tile_.partials(branch.node);
      if (!Multiplies && values == out) return;
      for (std::size_t i = 0; i < shape_.partials_size(); i += lanes<Real>) {
        store_or_multiply<Multiplies>(hn::Load(tag, values + i), out + i);
      }
    } else if (tile_.is_tip(branch.node)) {
      look_up<Multiplies, Real>({tile_.matrix(branch.matrix, 0), shape_.matrix_width()},
                                std::size_t{shape_.categories} * shape_.states, shape_.codes, tile_.codes(branch.node),
                                out);
    } else {
      for (unsigned category = 0; category < shape_.categories; ++category) {
        multiply<Multiplies, block_vectors, Real>(
            {tile_.matrix(branch.matrix, category), shape_.matrix_width()},
            {tile_.partials(branch.node) + category * category_size(), tile_patterns}, shape_.states,
            out + category * category_size());
      }
    }
  }

  void multiply_branches(Branch first, Branch second, Real* out) const {
    if (shape_.states == 4 && first.node != none && second.node != none && second.matrix != none) {
      if (shape_.matrix_width() == 8) return multiply_four_states<8>(tile_, first, second, out, prefetch_);
      if (shape_.matrix_width() == 16) return multiply_four_states<16>(tile_, first, second, out, prefetch_);
    }
    propagate<false>(first, out);
    propagate<true>(second, out);
  }

  void combine(const Step& step) const {
    multiply_branches(step.first, step.second, tile_.partials(step.destination));
    if (step.scale_write == none && step.scale_read == none) return;
    for (std::size_t row = 0; row < shape_.scale_rows(); ++row) {
      for (std::size_t pattern = 0; pattern < tile_patterns; pattern += lanes<Real>) {
        rescale(step, tile_.partials(step.destination) + row * category_size() + pattern,
                row * tile_patterns + pattern);
      }
    }
  }

  /// Rescales one vector of patterns in one scale row. `offset` is the position of their factors in a scale buffer.
  HWY_INLINE void rescale(const Step& step, Real* values, std::size_t offset) const {
    const bool automatic = shape_.scaling == Scaling::automatic;
    const std::size_t size = automatic ? category_size() : shape_.partials_size();
    Vector<Real> peak = hn::Zero(tag);
    for (std::size_t i = 0; i < size; i += tile_patterns) peak = hn::Max(peak, hn::Load(tag, values + i));
    const auto underflows = hn::Lt(peak, hn::Set(tag, automatic ? 0 : ScalingLimits<Real>::min_accurate));

    Vector<Exponent> exponent;
    if (step.scale_write == none) {
      exponent = hn::Load(exponent_tag, tile_.scale(step.scale_read) + offset);
    } else {
      const auto is_small =
          hn::And(hn::Gt(peak, hn::Zero(tag)), hn::Lt(peak, hn::Set(tag, ScalingLimits<Real>::min_unscaled)));
      const auto bits = hn::ShiftRight<mantissa_bits>(hn::BitCast(Tag<hwy::MakeUnsigned<Real>>(), peak));
      exponent = hn::IfThenElseZero(hn::RebindMask(exponent_tag, automatic ? is_small : hn::Not(underflows)),
                                    hn::Sub(hn::BitCast(exponent_tag, bits), hn::Set(exponent_tag, bias)));
      hn::Store(exponent, exponent_tag, tile_.scale(step.scale_write) + offset);
      if (automatic && hn::AllFalse(tag, is_small)) return;
      if (step.cumulative != none) {
        Exponent* sum = tile_.scale(step.cumulative) + offset;
        hn::Store(hn::Add(hn::Load(exponent_tag, sum), exponent), exponent_tag, sum);
      }
    }
    const Vector<Real> factor = hn::IfThenZeroElse(
        underflows, hn::BitCast(tag, hn::ShiftLeft<mantissa_bits>(hn::Sub(hn::Set(exponent_tag, bias), exponent))));
    for (std::size_t i = 0; i < size; i += tile_patterns) store_or_multiply<true>(factor, values + i);
  }

  void change_scale(const Step& step) const {
    Exponent* changed = tile_.scale(step.destination);
    if (step.action == Action::clear_scale) {
      std::fill_n(changed, shape_.scale_size(), 0);
      return;
    }
    for (std::size_t i = 0; i < shape_.scale_size(); i += lanes<Real>) {
      const Vector<Exponent> before = hn::Load(exponent_tag, changed + i);
      const Vector<Exponent> term = hn::Load(exponent_tag, tile_.scale(step.scale_read) + i);
      hn::Store(step.action == Action::add_scale ? hn::Add(before, term) : hn::Sub(before, term), exponent_tag,
                changed + i);
    }
  }

  void change_scale_scalar(const Step& step) const {
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      for (unsigned pattern = 0; pattern < tile_patterns; ++pattern) Pattern(tile_, pattern).change_scale(step, row);
    }
  }

  void weighted_sum(const Step& step, const Real* values, std::size_t row, double* out) const {
    const double* weights = tile_.numbers + step.weights;
    const std::size_t first = row * shape_.categories_per_row();
    ByPattern<Real> found;
    for (std::size_t pattern = 0; pattern < tile_patterns; pattern += block_vectors * lanes<Real>) {
      std::array<Vector<Real>, block_vectors> sums;
      for (Vector<Real>& sum : sums) sum = hn::Zero(tag);
      const Real* next = values + first * category_size() + pattern;
      for (std::size_t category = first; category < first + shape_.categories_per_row(); ++category) {
        for (std::size_t state = 0; state < shape_.states; ++state, next += tile_patterns) {
          const Vector<Real> weight = hn::Set(tag, static_cast<Real>(weights[category * shape_.states + state]));
          for (std::size_t v = 0; v < block_vectors; ++v) {
            sums[v] = hn::MulAdd(weight, hn::Load(tag, next + v * lanes<Real>), sums[v]);
          }
        }
      }
      for (std::size_t v = 0; v < block_vectors; ++v) hn::Store(sums[v], tag, &found[pattern + v * lanes<Real>]);
    }
    for (std::size_t i = 0; i < tile_patterns; ++i) out[i] = found[i];
  }

  void add_term(const Step& step) {
    const bool at_root = step.first.node != none && step.first.matrix == none && step.second.node == none;
    if (!at_root) multiply_branches(step.first, step.second, tile_.work_partials);
    for (std::size_t row = 0; row < shape_.scale_rows(); ++row) {
      double* values = tile_.row_terms + row * tile_patterns;
      double* exponents = tile_.row_scratch + row * tile_patterns;
      weighted_sum(step, at_root ? tile_.partials(step.first.node) : tile_.work_partials, row, values);
      if (step.scale_read == none) {
        std::fill_n(exponents, tile_patterns, 0.0);
      } else {
        const Exponent* scale = tile_.scale(step.scale_read) + row * tile_patterns;
        for (std::size_t i = 0; i < tile_patterns; ++i) exponents[i] = static_cast<double>(scale[i]);
      }
      for (std::size_t i = 0; i < tile_patterns; i += lanes<double>) {
        accumulate_term(hn::Load(double_tag, values + i), hn::Load(double_tag, exponents + i), i);
      }
    }
  }

  /// Adds value * 2^exponent to the likelihoods of one vector of patterns.
  HWY_INLINE void accumulate_term(Vector<double> value, Vector<double> exponent, std::size_t pattern) {
    const Vector<double> zero = hn::Zero(double_tag);
    const Vector<double> before = hn::Load(double_tag, &likelihoods_[pattern]);
    const Vector<double> exponent_before = hn::Load(double_tag, &exponents_[pattern]);
    const Vector<double> larger =
        hn::IfThenElse(hn::Eq(value, zero), exponent_before,
                       hn::IfThenElse(hn::Eq(before, zero), exponent, hn::Max(exponent, exponent_before)));
    const Vector<double> kept = hn::Mul(before, exp2_clamped(hn::Sub(exponent_before, larger)));
    hn::Store(hn::MulAdd(value, exp2_clamped(hn::Sub(exponent, larger)), kept), double_tag, &likelihoods_[pattern]);
    hn::Store(larger, double_tag, &exponents_[pattern]);
  }

  double sum_logs() {
    const bool automatic = shape_.scaling == Scaling::automatic;
    const Vector<double> zero = hn::Zero(double_tag);
    const Vector<double> infinity = hn::Inf(double_tag);
    const Vector<double> min_likelihood =
        hn::Set(double_tag, automatic ? std::numeric_limits<double>::min() : ScalingLimits<Real>::min_accurate);
    Vector<double> sum = zero;
    for (std::size_t i = 0; i < tile_patterns; i += lanes<double>) {
      const Vector<double> likelihood = hn::Load(double_tag, &likelihoods_[i]);
      const Vector<double> exponent = hn::Load(double_tag, &exponents_[i]);
      const Vector<double> weight = hn::LoadU(double_tag, tile_.pattern_weights() + i);
      const auto underflows = hn::Lt(likelihood, min_likelihood);
      Vector<double> site = hn::MulAdd(exponent, hn::Set(double_tag, M_LN2), hn::Log(double_tag, likelihood));
      site =
          hn::IfThenElse(underflows, hn::Neg(infinity), hn::IfThenElse(hn::Lt(likelihood, infinity), site, likelihood));
      hn::StoreU(site, double_tag, tile_.sites + i);
      sum = hn::Add(sum, hn::IfThenZeroElse(hn::Eq(weight, zero), hn::Mul(weight, site)));

      // If there is only one scale row, it accounts for the whole likelihood.
      const Vector<double> unit = automatic ? hn::Div(weight, likelihood) : weight;
      for (std::size_t offset = i; offset < shape_.scale_size(); offset += tile_patterns) {
        const Vector<double> part =
            hn::Mul(hn::Load(double_tag, tile_.row_terms + offset),
                    exp2_clamped(hn::Sub(hn::Load(double_tag, tile_.row_scratch + offset), exponent)));
        hn::Store(hn::IfThenZeroElse(underflows, automatic ? hn::Mul(unit, part) : unit), double_tag,
                  tile_.row_terms + offset);
      }
    }
    likelihoods_ = exponents_ = {};
    return hn::GetLane(hn::SumOfLanes(double_tag, sum));
  }

  double derivative(const Step& step) const {
    multiply_branches(step.first, step.second, tile_.work_partials);
    for (std::size_t row = 0; row < shape_.scale_rows(); ++row)
      weighted_sum(step, tile_.work_partials, row, tile_.row_scratch + row * tile_patterns);
    multiply_branches(step.first, {step.second.node, step.derivative_matrix}, tile_.work_partials);
    Vector<double> sum = hn::Zero(double_tag);
    for (std::size_t row = 0; row < shape_.scale_rows(); ++row) {
      ByPattern<double> derivatives;
      weighted_sum(step, tile_.work_partials, row, derivatives.data());
      for (std::size_t i = 0; i < tile_patterns; i += lanes<double>) {
        const Vector<double> value = hn::Load(double_tag, tile_.row_scratch + row * tile_patterns + i);
        const Vector<double> row_term = hn::Load(double_tag, tile_.row_terms + row * tile_patterns + i);
        const Vector<double> ratio = hn::Div(hn::Load(double_tag, &derivatives[i]), value);
        sum = hn::MulAdd(row_term, hn::IfThenElseZero(hn::Gt(value, hn::Zero(double_tag)), ratio), sum);
      }
    }
    return hn::GetLane(hn::SumOfLanes(double_tag, sum));
  }

  ByPattern<double> likelihoods_{};
  ByPattern<double> exponents_{};
  const TileView<Real>& tile_;
  const ProgramShape& shape_ = tile_.shape;
  PrefetchList<Real> prefetch_{};
};

template <class Real>
void run_tile(const Execution& execution, std::size_t index, std::byte* workspace, ExactSum* sums) {
  const TileView<Real> tile(execution, index, workspace);
  SimdTile<Real> work(tile);
  Prefetcher<Real> prefetcher(execution, tile, index);
  for (std::size_t step = 0; step < execution.step_count; ++step)
    work.run(execution.steps[step], prefetcher.before(step), sums);
}

template <class Real>
CpuBackend backend_in(const ProgramShape& shape) {
  return {shape.states == 4 ? compute_matrix<Real, 4> : compute_matrix<Real, 0>, run_tile<Real>};
}

CpuBackend choose_backend(const ProgramShape& shape) {
  return shape.real_bytes == sizeof(float) ? backend_in<float>(shape) : backend_in<double>(shape);
}

}  // namespace
}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::phylo::kernels {

HWY_EXPORT(choose_backend);

CpuBackend simd_backend(const ProgramShape& shape) { return HWY_DYNAMIC_DISPATCH(choose_backend)(shape); }

}  // namespace yoke::phylo::kernels
#endif
