// Implements front_step.hpp. Highway compiles this file once for each instruction set.

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/diagonal_transition/front_step.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/diagonal_transition/front_step_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/simd_tools-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

static_assert(lanes_of<std::int32_t> <= front_overrun && lanes_of<Code> <= match_overrun);

HWY_INLINE std::int32_t long_match(const Code* query, const Code* target) {
  const Tag<Code> tag;
  for (std::size_t length = 0;; length += lanes_of<Code>) {
    const auto equal = hn::Eq(hn::LoadU(tag, query + length), hn::LoadU(tag, target + length));
    if (!hn::AllTrue(tag, equal)) return static_cast<std::int32_t>(length + hn::FindFirstTrue(tag, hn::Not(equal)));
  }
}

/// Returns how many codes are equal from both positions on. Off the alignment's path, one word nearly always tells.
HWY_INLINE std::int32_t equal_codes(const Code* query, const Code* target) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  std::memcpy(&a, query, sizeof a);
  std::memcpy(&b, target, sizeof b);
  if (HWY_UNLIKELY(a == b)) return long_match(query, target);
  return static_cast<std::int32_t>(static_cast<unsigned>(std::countr_zero(a ^ b)) / 8);
}

std::int32_t take_front_step(const FrontStep& given) {
  const FrontStep step = given;  // so that the stores cannot change it
  const Tag<std::int32_t> tag;
  const auto one = splat<std::int32_t>(1);
  for (std::ptrdiff_t k = -step.radius; k <= step.radius; k += lanes_of<std::int32_t>) {
    const auto deletion = hn::Max(hn::LoadU(tag, step.opened + k - 1), hn::LoadU(tag, step.shorter_deletions + k - 1));
    const auto insertion =
        hn::Add(hn::Max(hn::LoadU(tag, step.opened + k + 1), hn::LoadU(tag, step.shorter_insertions + k + 1)), one);
    hn::StoreU(deletion, tag, step.deletions + k);
    hn::StoreU(insertion, tag, step.insertions + k);
    hn::StoreU(hn::Max(hn::Add(hn::LoadU(tag, step.mismatched + k), one), hn::Max(deletion, insertion)), tag,
               step.rows + k);
  }

  std::int32_t furthest = 0;
  for (std::ptrdiff_t k = -step.radius; k <= step.radius; ++k) {
    const std::int32_t row = step.rows[k];
    if (row < 0) continue;
    step.rows[k] = row + equal_codes(step.query + row, step.target + row + k);
    furthest = std::max(furthest, step.rows[k]);
  }
  return furthest;
}

TakeFrontStep choose_front_step() { return take_front_step; }

}  // namespace
}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::align::kernels {

HWY_EXPORT(choose_front_step);

TakeFrontStep front_step_function() { return HWY_DYNAMIC_DISPATCH(choose_front_step)(); }

}  // namespace yoke::align::kernels
#endif
