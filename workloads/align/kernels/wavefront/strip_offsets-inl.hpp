// The 32-bit offsets that let the strip kernel's narrow lanes represent large scores. This file is included once for
// each instruction set.

#if defined(YOKE_ALIGN_STRIP_OFFSETS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_STRIP_OFFSETS_INL
#undef YOKE_ALIGN_STRIP_OFFSETS_INL
#else
#define YOKE_ALIGN_STRIP_OFFSETS_INL
#endif

#include <limits>

#include "kernels/simd_tools-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

/// The range of values that the strip kernel stores in lanes of type `T`.
template <class T>
struct LaneRange {
  static constexpr std::int32_t lowest = sizeof(T) < 4 ? std::numeric_limits<T>::min() : -(1 << 27);
  static constexpr std::int32_t highest = -lowest - 1;
};

/// Holds a 32-bit value for each lane of a vector of `T`, in the order of `StripLayout::wide_index`.
template <class T>
struct WideLanes {
  using Wide = std::int32_t;
  static constexpr int bits = 8 * sizeof(T);
  static constexpr int parts = 32 / bits;

  static HWY_INLINE WideLanes filled(Wide value) {
    WideLanes wide;
    for (Vector<Wide>& vector : wide.vectors) vector = splat<Wide>(value);
    return wide;
  }
  static HWY_INLINE WideLanes load(const void* memory) {
    WideLanes wide;
    for (int part = 0; part < parts; ++part) {
      wide.vectors[part] = hn::Load(Tag<Wide>(), static_cast<const Wide*>(memory) + part * lanes_of<Wide>);
    }
    return wide;
  }
  HWY_INLINE void store(void* memory) const {
    for (int part = 0; part < parts; ++part) {
      hn::StoreU(vectors[part], Tag<Wide>(), static_cast<Wide*>(memory) + part * lanes_of<Wide>);
    }
  }

  HWY_INLINE WideLanes plus(Vector<T> narrow) const {
    WideLanes sum;
    for (int part = 0; part < parts; ++part) {
      const Vector<Wide> on_top = hn::ShiftLeftSame(hn::BitCast(Tag<Wide>(), narrow), 32 - bits * (part + 1));
      sum.vectors[part] = hn::Add(vectors[part], hn::ShiftRight<32 - bits>(on_top));
    }
    return sum;
  }
  HWY_INLINE void raise_to(const WideLanes& other) {
    for (int part = 0; part < parts; ++part) vectors[part] = hn::Max(vectors[part], other.vectors[part]);
  }
  HWY_INLINE void add(Wide value) {
    for (Vector<Wide>& vector : vectors) vector = hn::Add(vector, splat<Wide>(value));
  }

  HWY_INLINE Vector<T> low_bits() const {
    Vector<Wide> packed = splat<Wide>(0);
    for (int part = 0; part < parts; ++part) {
      const Vector<Wide> low = hn::And(vectors[part], splat<Wide>((std::int64_t{1} << bits) - 1));
      packed = hn::Or(packed, hn::ShiftLeftSame(low, bits * part));
    }
    return hn::BitCast(Tag<T>(), packed);
  }
  HWY_INLINE Wide highest() const {
    Vector<Wide> maxima = vectors[0];
    for (int part = 1; part < parts; ++part) maxima = hn::Max(maxima, vectors[part]);
    return hn::GetLane(hn::MaxOfLanes(Tag<Wide>(), maxima));
  }

  std::array<Vector<Wide>, parts> vectors;
};

}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
