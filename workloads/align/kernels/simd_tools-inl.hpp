// Vector operations that the SIMD kernels need and Highway lacks. This file is included once for each instruction set.

#if defined(YOKE_ALIGN_SIMD_TOOLS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_SIMD_TOOLS_INL
#undef YOKE_ALIGN_SIMD_TOOLS_INL
#else
#define YOKE_ALIGN_SIMD_TOOLS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "kernels/rules.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr std::size_t lanes_of = hn::MaxLanes(Tag<T>());

/// The bytes in one 128-bit block of a vector. `transpose` works on squares of this side.
inline constexpr std::size_t block_bytes = 16;

template <class T>
HWY_INLINE Vector<T> splat(std::int64_t value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}

/// Moves every lane of `vector` down by one, across the whole vector, and puts the first lane of `next` on top.
template <class T>
HWY_INLINE Vector<T> shift_down(Vector<T> vector, Vector<T> next) {
  // Byte shifts stay inside 128-bit blocks, so first line each block up with its successor.
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  const Vector<T> successors{_mm512_alignr_epi32(next.raw, vector.raw, 4)};
#elif HWY_TARGET == HWY_AVX2
  const Vector<T> successors = hn::ConcatLowerUpper(Tag<T>(), next, vector);
#else
  static_assert(lanes_of<std::int8_t> == block_bytes);
  const Vector<T> successors = next;
#endif
  return hn::CombineShiftRightBytes<sizeof(T)>(Tag<T>(), successors, vector);
}

/// Loads one byte for each lane, and sign-extends it to `T`.
template <class T>
HWY_INLINE Vector<T> load_widened(const std::int8_t* bytes) {
  if constexpr (sizeof(T) == 1) {
    return hn::LoadU(Tag<T>(), bytes);
  } else {
    return hn::PromoteTo(Tag<T>(), hn::LoadU(hn::Rebind<std::int8_t, Tag<T>>(), bytes));
  }
}

/// Looks up each of `codes` in one row of a score table.
HWY_INLINE Vector<std::int8_t> look_up(const std::array<std::int8_t, table_codes>& row, Vector<std::int8_t> codes) {
  const Tag<std::int8_t> tag;
  const auto within_half = hn::And(codes, splat<std::int8_t>(block_bytes - 1));
  return hn::IfThenElse(hn::Eq(codes, within_half), hn::TableLookupBytes(hn::LoadDup128(tag, row.data()), within_half),
                        hn::TableLookupBytes(hn::LoadDup128(tag, &row[block_bytes]), within_half));
}

/// Returns a vector whose 128-bit block b holds the 16 bytes at `rows[16 * b] + offset`.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const std::int8_t* const* rows, std::size_t offset) {
  if constexpr (hn::MaxLanes(D()) == block_bytes) {
    return hn::LoadU(tag, rows[0] + offset);
  } else {
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, rows + hn::MaxLanes(half), offset), load_blocks(half, rows, offset));
  }
}

/// Sets `columns[c * stride + r] = rows[r][offset + c]` for 16 columns c, and as many rows r as a vector has bytes.
HWY_INLINE void transpose(const std::int8_t* const* rows, std::size_t offset, std::int8_t* columns,
                          std::size_t stride) {
  const Tag<std::int8_t> tag;
  constexpr std::size_t half = block_bytes / 2;
  // Four perfect shuffles transpose a 16 x 16 square. After the first, the two halves are independent, so each is
  // finished separately and fits in the registers.
  for (std::size_t side = 0; side < 2; ++side) {
    std::array<Vector<std::int8_t>, half> vectors;
    for (std::size_t i = 0; i < half; ++i) {
      const auto a = load_blocks(tag, rows + i, offset);
      const auto b = load_blocks(tag, rows + i + half, offset);
      vectors[i] = side == 0 ? hn::InterleaveLower(tag, a, b) : hn::InterleaveUpper(tag, a, b);
    }
    for (int round = 0; round < 3; ++round) {
      const std::array<Vector<std::int8_t>, half> before = vectors;
      for (std::size_t i = 0; i < half / 2; ++i) {
        vectors[2 * i] = hn::InterleaveLower(tag, before[i], before[i + half / 2]);
        vectors[2 * i + 1] = hn::InterleaveUpper(tag, before[i], before[i + half / 2]);
      }
    }
    for (std::size_t i = 0; i < half; ++i) hn::StoreU(vectors[i], tag, columns + (side * half + i) * stride);
  }
}

}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
