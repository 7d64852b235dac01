// The SIMD versions of the steps that compute partials, for one tile. `Pattern` documents what they do.

#if defined(YOKE_PHYLO_PARTIALS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_PARTIALS_INL
#undef YOKE_PHYLO_PARTIALS_INL
#else
#define YOKE_PHYLO_PARTIALS_INL
#endif

#include <algorithm>
#include <limits>

#include "kernels/four_states-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

/// Carries partials up a branch, and stores them in `out` or multiplies `out` by them.
template <bool Multiplies, class Real>
void propagate(const TileView<Real>& tile, Branch branch, Real* out) {
  const ProgramShape& shape = tile.shape;
  const std::size_t category_size = std::size_t{shape.states} * tile_patterns;
  if (branch.node == none) {
    if (!Multiplies) std::fill_n(out, shape.partials_size(), 1);
  } else if (branch.matrix == none) {
    const Real* values = tile.partials(branch.node);
    if (!Multiplies && values == out) return;
    for (std::size_t row = 0; row < shape.partials_size(); row += tile_patterns) {
      for (std::size_t i = row; i < row + tile.patterns; i += lanes<Real>)
        store_or_multiply<Multiplies>(hn::Load(Tag<Real>(), values + i), out + i);
    }
  } else if (tile.is_tip(branch.node)) {
    look_up<Multiplies, Real>({tile.matrix(branch.matrix, 0), shape.matrix_width()},
                              std::size_t{shape.categories} * shape.states, shape.codes, tile.codes(branch.node),
                              tile.patterns, out);
  } else {
    for (unsigned category = 0; category < shape.categories; ++category) {
      multiply<Multiplies, Real>({tile.matrix(branch.matrix, category), shape.matrix_width()},
                                 {tile.partials(branch.node) + category * category_size, tile_patterns}, shape.states,
                                 tile.patterns, out + category * category_size);
    }
  }
}

template <class Real>
void multiply_branches(const TileView<Real>& tile, Branch first, Branch second, Real* out, const Real* prefetched) {
  if (tile.shape.states == 4) {
    if (tile.matrix_width == 8 && multiply_four_states<8>(tile, first, second, out, prefetched)) return;
    if (tile.matrix_width == 16 && multiply_four_states<16>(tile, first, second, out, prefetched)) return;
  }
  propagate<false>(tile, first, out);
  propagate<true>(tile, second, out);
}

template <class Real>
void propagate_down(const TileView<Real>& tile, Branch first, Branch second, Real* out, const Real* prefetched) {
  multiply_branches(tile, {first.node}, second, tile.work_partials, prefetched);
  if (tile.shape.states == 4 && tile.matrix_width == 8) {
    const InnerOperand<Real, 8, true> transposed{tile.matrix(first.matrix, 0), tile.work_partials};
    return multiply_operands<true, 4, Real>(transposed, UnitOperand<Real>(), tile, out, nullptr);
  }
  const std::size_t category_size = std::size_t{tile.shape.states} * tile_patterns;
  for (unsigned category = 0; category < tile.shape.categories; ++category) {
    multiply<false, Real>({tile.matrix(first.matrix, category), 1, tile.shape.matrix_width()},
                          {tile.work_partials + category * category_size, tile_patterns}, tile.shape.states,
                          tile.patterns, out + category * category_size);
  }
}

/// Returns the binary exponents of positive values.
template <class Real>
HWY_INLINE auto exponents_of(Vector<Real> values) {
  const hn::Rebind<Exponent, Tag<Real>> narrow;
  const auto bits =
      hn::ShiftRight<std::numeric_limits<Real>::digits - 1>(hn::BitCast(Tag<hwy::MakeUnsigned<Real>>(), values));
  const auto bias = hn::Set(narrow, std::numeric_limits<Real>::max_exponent - 1);
  if constexpr (sizeof(Real) == sizeof(Exponent)) {
    return hn::Sub(hn::BitCast(narrow, bits), bias);
  } else {
    return hn::Sub(hn::BitCast(narrow, hn::TruncateTo(hn::RebindToUnsigned<decltype(narrow)>(), bits)), bias);
  }
}

HWY_INLINE bool are_all_zero(const Exponent* row) {
  const Tag<Exponent> tag;
  Vector<Exponent> bits = hn::Zero(tag);
  for (std::size_t i = 0; i < tile_patterns; i += lanes<Exponent>) bits = hn::Or(bits, hn::Load(tag, row + i));
  return hn::AllTrue(tag, hn::Eq(bits, hn::Zero(tag)));
}

/// Rescales the partials of one scale row, which has `Size` values for each pattern, or `size` if that is 0.
template <std::size_t Size, class Real>
HWY_INLINE void rescale_row(const TileView<Real>& tile, const Step& step, std::size_t row, std::size_t size) {
  constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  constexpr Exponent bias = std::numeric_limits<Real>::max_exponent - 1;
  const Tag<Real> tag;
  const Tag<hwy::MakeSigned<Real>> wide;
  const hn::Rebind<Exponent, Tag<Real>> narrow;
  const std::size_t end = (Size > 0 ? Size : size) * tile_patterns;
  const bool writes = step.scale_write != none;
  Exponent* exponents = tile.scale(writes ? step.scale_write : step.scale_read) + row * tile_patterns;
  if (!writes && are_all_zero(exponents)) return;
  Exponent* sums = writes && step.cumulative != none ? tile.scale(step.cumulative) + row * tile_patterns : nullptr;
  Real* values = tile.partials(step.destination) + row * end;
  using Limits = ScalingLimits<Real>;
  const Vector<Real> min_kept = hn::Set(tag, tile.shape.scaling == Scaling::automatic ? 0 : Limits::min_accurate);
  const Vector<Real> min_unscaled =
      Limits::scales_every_row(tile.shape.scaling) ? hn::Inf(tag) : hn::Set(tag, Limits::min_unscaled);

  for (std::size_t pattern = 0, patterns = tile.patterns; pattern < patterns; pattern += lanes<Real>) {
    Vector<Real> peak = hn::Load(tag, values + pattern);
    for (std::size_t i = tile_patterns; i < end; i += tile_patterns)
      peak = hn::Max(peak, hn::Load(tag, values + pattern + i));
    const auto underflows = hn::Lt(peak, min_kept);
    if (writes) {
      const auto scales = hn::AndNot(underflows, hn::And(hn::Gt(peak, hn::Zero(tag)), hn::Lt(peak, min_unscaled)));
      hn::Store(hn::Zero(narrow), narrow, exponents + pattern);
      if (hn::AllFalse(tag, scales)) continue;
      const auto found = exponents_of<Real>(hn::IfThenElse(scales, peak, hn::Set(tag, 1)));
      hn::Store(found, narrow, exponents + pattern);
      if (sums) hn::Store(hn::Add(hn::Load(narrow, sums + pattern), found), narrow, sums + pattern);
    }
    const auto exponent = widen<Real>(hn::Load(narrow, exponents + pattern));
    const auto vanishes = hn::AndNot(hn::RebindMask(tag, hn::Eq(exponent, hn::Zero(wide))), underflows);
    const Vector<Real> factor = hn::IfThenZeroElse(
        vanishes, hn::BitCast(tag, hn::ShiftLeft<mantissa_bits>(hn::Sub(hn::Set(wide, bias), exponent))));
    for (std::size_t i = 0; i < end; i += tile_patterns) store_or_multiply<true>(factor, values + pattern + i);
  }
}

template <class Real>
void rescale(const TileView<Real>& tile, const Step& step) {
  const std::size_t size = std::size_t{tile.shape.categories_per_row()} * tile.shape.states;
  for (std::size_t row = 0; row < tile.shape.scale_rows(); ++row)
    size == 4 ? rescale_row<4>(tile, step, row, size) : rescale_row<0>(tile, step, row, size);
}

/// Clears a scale buffer, or adds or subtracts another.
template <class Real>
void change_scale(const TileView<Real>& tile, const Step& step) {
  const Tag<Exponent> tag;
  Exponent* changed = tile.scale(step.destination);
  const std::size_t size = tile.shape.scale_size();
  if (step.action == Action::clear_scale) {
    std::fill_n(changed, size, 0);
    return;
  }
  const Exponent* terms = tile.scale(step.scale_read);
  for (std::size_t i = 0; i < size; i += lanes<Exponent>) {
    const Vector<Exponent> before = hn::Load(tag, changed + i);
    const Vector<Exponent> term = hn::Load(tag, terms + i);
    hn::Store(step.action == Action::add_scale ? hn::Add(before, term) : hn::Sub(before, term), tag, changed + i);
  }
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
