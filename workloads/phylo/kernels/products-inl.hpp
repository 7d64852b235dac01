// The two SIMD kernels that carry partials up a branch: a matrix product for an inner node, and a table look-up for a
// tip. Each either stores its result or, if `Multiplies` is true, multiplies the output by it.

#if defined(YOKE_PHYLO_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_PRODUCTS_INL
#undef YOKE_PHYLO_PRODUCTS_INL
#else
#define YOKE_PHYLO_PRODUCTS_INL
#endif

#include <hwy/highway.h>

#include <array>

#include "kernels/program.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr std::size_t lanes = hn::MaxLanes(Tag<T>());

/// The width of a block of the matrix product, in vectors. Five such rows and their operands fit in registers.
inline constexpr std::size_t block_vectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;

template <bool Multiplies, class Real>
HWY_INLINE void store_or_multiply(Vector<Real> value, Real* out) {
  const Tag<Real> tag;
  hn::Store(Multiplies ? hn::Mul(value, hn::Load(tag, out)) : value, tag, out);
}

/// A view of a row-major matrix.
template <class Real>
struct Rows {
  const Real* values;
  std::size_t stride;
};

/// Computes a block of `RowCount` rows by `Vectors` vectors of `left * right`. `out` has the same stride as `right`.
template <bool Multiplies, std::size_t RowCount, std::size_t Vectors, class Real>
HWY_INLINE void multiply_block(Rows<Real> left, Rows<Real> right, std::size_t depth, Real* out) {
  const Tag<Real> tag;
  std::array<std::array<Vector<Real>, Vectors>, RowCount> sums;
  for (std::size_t row = 0; row < RowCount; ++row) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[row][v] =
          hn::Mul(hn::Set(tag, left.values[row * left.stride]), hn::Load(tag, right.values + v * lanes<Real>));
    }
  }
  for (std::size_t k = 1; k < depth; ++k) {
    std::array<Vector<Real>, Vectors> columns;
    for (std::size_t v = 0; v < Vectors; ++v)
      columns[v] = hn::Load(tag, right.values + k * right.stride + v * lanes<Real>);
    for (std::size_t row = 0; row < RowCount; ++row) {
      const Vector<Real> entry = hn::Set(tag, left.values[row * left.stride + k]);
      for (std::size_t v = 0; v < Vectors; ++v) sums[row][v] = hn::MulAdd(entry, columns[v], sums[row][v]);
    }
  }
  for (std::size_t row = 0; row < RowCount; ++row) {
    for (std::size_t v = 0; v < Vectors; ++v)
      store_or_multiply<Multiplies>(sums[row][v], out + row * right.stride + v * lanes<Real>);
  }
}

/// Computes `left * right`, where `left` is `size` by `size`, and `right` has as many columns as its stride. Blocks of
/// five rows suit both 20 and 61 states.
template <bool Multiplies, std::size_t Vectors, class Real>
HWY_NOINLINE void multiply(Rows<Real> left, Rows<Real> right, std::size_t size, Real* out) {
  for (std::size_t column = 0; column < right.stride; column += Vectors * lanes<Real>) {
    const Rows<Real> columns{right.values + column, right.stride};
    if (size == 4) {
      multiply_block<Multiplies, 4, Vectors>(left, columns, 4, out + column);
      continue;
    }
    std::size_t row = 0;
    for (; row + 5 <= size; row += 5) {
      multiply_block<Multiplies, 5, Vectors>({left.values + row * left.stride, left.stride}, columns, size,
                                             out + row * right.stride + column);
    }
    for (; row < size; ++row) {
      multiply_block<Multiplies, 1, Vectors>({left.values + row * left.stride, left.stride}, columns, size,
                                             out + row * right.stride + column);
    }
  }
}

/// A tip's codes for one tile, widened to the size of a lane, and clamped to the last valid code.
template <class Real>
struct alignas(64) WideCodes : std::array<hwy::MakeSigned<Real>, tile_patterns> {
  HWY_INLINE WideCodes(const std::uint8_t* codes, std::size_t code_count) {
    const hn::Rebind<std::int32_t, Tag<Real>> narrow;
    const Tag<hwy::MakeSigned<Real>> wide;
    const auto highest = hn::Set(narrow, static_cast<std::int32_t>(code_count - 1));
    for (std::size_t i = 0; i < tile_patterns; i += lanes<Real>) {
      const auto some =
          hn::Min(hn::PromoteTo(narrow, hn::LoadU(hn::Rebind<std::uint8_t, Tag<Real>>(), codes + i)), highest);
      if constexpr (sizeof(Real) == sizeof(std::int32_t)) {
        hn::Store(some, wide, &(*this)[i]);
      } else {
        hn::Store(hn::PromoteTo(wide, some), wide, &(*this)[i]);
      }
    }
  }
};

/// One vector of `WideCodes`, which selects entries of a table that is held in registers, one vector for each part.
template <class Real>
struct Codes {
  using Index = hwy::MakeSigned<Real>;

  HWY_INLINE explicit Codes(const Index* wide)
      : whole(hn::Load(Tag<Index>(), wide)),
        within_part(hn::IndicesFromVec(Tag<Real>(), hn::And(whole, hn::Set(Tag<Index>(), lanes<Real> - 1)))) {}

  /// Selects from the first part of the table.
  HWY_INLINE Vector<Real> from(Vector<Real> part) const { return hn::TableLookupLanes(part, within_part); }
  /// Selects from a later part, which begins at the code `first`. Lanes with lower codes keep `found_before`.
  HWY_INLINE Vector<Real> from(Vector<Real> part, std::size_t first, Vector<Real> found_before) const {
    const auto lies_here = hn::Gt(whole, hn::Set(Tag<Index>(), static_cast<Index>(first - 1)));
    return hn::IfThenElse(hn::RebindMask(Tag<Real>(), lies_here), from(part), found_before);
  }

  Vector<Index> whole;
  decltype(hn::IndicesFromVec(Tag<Real>(), whole)) within_part;
};

/// Does `look_up` with each row of the table held in `Parts` vector registers. If `Parts` is 0, it gathers from memory.
template <bool Multiplies, std::size_t Parts, class Real>
HWY_INLINE void look_up_in(Rows<Real> table, std::size_t rows, const WideCodes<Real>& codes, Real* out) {
  const Tag<Real> tag;
  for (std::size_t row = 0; row < rows; ++row) {
    const Real* entries = table.values + row * table.stride;
    std::array<Vector<Real>, std::max<std::size_t>(Parts, 1)> parts;
    for (std::size_t part = 0; part < Parts; ++part) parts[part] = hn::LoadU(tag, entries + part * lanes<Real>);
    for (std::size_t pattern = 0; pattern < tile_patterns; pattern += lanes<Real>) {
      const Codes<Real> picked(&codes[pattern]);
      Vector<Real> found = Parts == 0 ? hn::GatherIndex(tag, entries, picked.whole) : picked.from(parts[0]);
      for (std::size_t part = 1; part < Parts; ++part) found = picked.from(parts[part], part * lanes<Real>, found);
      store_or_multiply<Multiplies>(found, out + row * tile_patterns + pattern);
    }
  }
}

/// For each of `rows` rows and each pattern, computes the entry of `table` that the pattern's code selects.
template <bool Multiplies, class Real>
HWY_NOINLINE void look_up(Rows<Real> table, std::size_t rows, std::size_t code_count, const std::uint8_t* codes,
                          Real* out) {
  const WideCodes<Real> wide(codes, code_count);
  if (code_count <= lanes<Real>) return look_up_in<Multiplies, 1>(table, rows, wide, out);
  if (code_count <= 2 * lanes<Real>) return look_up_in<Multiplies, 2>(table, rows, wide, out);
  if (code_count <= 3 * lanes<Real>) return look_up_in<Multiplies, 3>(table, rows, wide, out);
  if (code_count <= 4 * lanes<Real>) return look_up_in<Multiplies, 4>(table, rows, wide, out);
  look_up_in<Multiplies, 0>(table, rows, wide, out);
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
