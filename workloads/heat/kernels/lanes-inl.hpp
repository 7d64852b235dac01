// Shifts a whole vector by one lane, which Highway 1.0 can do only within blocks of 16 bytes. A shift takes a third of
// the time of an unaligned load that crosses a cache line.

#if defined(YOKE_HEAT_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_HEAT_LANES_INL
#undef YOKE_HEAT_LANES_INL
#else
#define YOKE_HEAT_LANES_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::heat::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns the lanes of `low` without the first `Skipped`, followed by the first `Skipped` lanes of `high`.
template <int Skipped, class Tag, class Vector = hn::Vec<Tag>>
HWY_INLINE Vector concat_shifted(Tag tag, Vector low, Vector high) {
  constexpr int lane_bytes = sizeof(hn::TFromD<Tag>);
  constexpr int bytes = Skipped * lane_bytes;
  constexpr int vector_bytes = hn::MaxLanes(Tag()) * lane_bytes;
  if constexpr (bytes == 0 || bytes == vector_bytes) {
    return bytes == 0 ? low : high;
  } else if constexpr (vector_bytes == 16) {
    return hn::CombineShiftRightBytes<bytes>(tag, high, low);
  } else if constexpr (vector_bytes == 32) {
    const Vector middle = hn::ConcatLowerUpper(tag, high, low);
    return hn::CombineShiftRightBytes<bytes % 16>(tag, bytes < 16 ? middle : high, bytes < 16 ? low : middle);
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    const hn::Repartition<std::uint32_t, Tag> words;
    return hn::BitCast(tag, hn::Vec<decltype(words)>{_mm512_alignr_epi32(hn::BitCast(words, high).raw,
                                                                         hn::BitCast(words, low).raw, bytes / 4)});
#endif
  }
}

/// These two return each lane's neighbour along x. `before` and `after` are the vectors next to `own` in its row.
template <class Tag, class Vector = hn::Vec<Tag>>
HWY_INLINE Vector left_neighbours(Tag tag, Vector before, Vector own) {
  return concat_shifted<hn::MaxLanes(Tag()) - 1>(tag, before, own);
}
template <class Tag, class Vector = hn::Vec<Tag>>
HWY_INLINE Vector right_neighbours(Tag tag, Vector own, Vector after) {
  return concat_shifted<1>(tag, own, after);
}

}  // namespace yoke::heat::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
