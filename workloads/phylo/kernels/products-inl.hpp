// The two SIMD kernels that carry partials up a branch: a matrix product for an inner node, and a table look-up for a
// tip. Each either stores its result or, if `Multiplies` is true, multiplies the output by it.

#if defined(YOKE_PHYLO_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_PRODUCTS_INL
#undef YOKE_PHYLO_PRODUCTS_INL
#else
#define YOKE_PHYLO_PRODUCTS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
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

/// Some rows of values for `Vectors` adjacent vectors of patterns.
template <class Real, std::size_t RowCount, std::size_t Vectors>
using Block = std::array<std::array<Vector<Real>, Vectors>, RowCount>;

/// Four doubles take one such vector, or two on a narrow instruction set.
using RowTag = hn::CappedTag<double, 4>;
inline constexpr std::size_t row_lanes = hn::MaxLanes(RowTag());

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

/// A view of a matrix or of its transpose. Each step is the distance to the next entry in that direction.
template <class Real>
struct Entries {
  HWY_INLINE Entries from_row(std::size_t row) const { return {values + row * row_step, row_step, column_step}; }

  const Real* values;
  std::size_t row_step;
  std::size_t column_step = 1;
};

/// Computes a block of `RowCount` rows by `Vectors` vectors of `left * right`. `out` has the same stride as `right`.
template <bool Multiplies, std::size_t RowCount, std::size_t Vectors, class Real>
HWY_INLINE void multiply_block(Entries<Real> left, Rows<Real> right, std::size_t depth, Real* out) {
  const Tag<Real> tag;
  Block<Real, RowCount, Vectors> sums;
  for (std::size_t row = 0; row < RowCount; ++row) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[row][v] =
          hn::Mul(hn::Set(tag, left.values[row * left.row_step]), hn::Load(tag, right.values + v * lanes<Real>));
    }
  }
  for (std::size_t k = 1; k < depth; ++k) {
    std::array<Vector<Real>, Vectors> columns;
    for (std::size_t v = 0; v < Vectors; ++v)
      columns[v] = hn::Load(tag, right.values + k * right.stride + v * lanes<Real>);
    for (std::size_t row = 0; row < RowCount; ++row) {
      const Vector<Real> entry = hn::Set(tag, left.values[row * left.row_step + k * left.column_step]);
      for (std::size_t v = 0; v < Vectors; ++v) sums[row][v] = hn::MulAdd(entry, columns[v], sums[row][v]);
    }
  }
  for (std::size_t row = 0; row < RowCount; ++row) {
    for (std::size_t v = 0; v < Vectors; ++v)
      store_or_multiply<Multiplies>(sums[row][v], out + row * right.stride + v * lanes<Real>);
  }
}

/// Computes `Vectors` vectors of each row of `left * right`. Blocks of five rows suit both 20 and 61 states.
template <bool Multiplies, std::size_t Vectors, class Real>
HWY_INLINE void multiply_columns(Entries<Real> left, Rows<Real> right, std::size_t size, Real* out) {
  if (size == 4) return multiply_block<Multiplies, 4, Vectors>(left, right, 4, out);
  std::size_t row = 0;
  for (; row + 5 <= size; row += 5)
    multiply_block<Multiplies, 5, Vectors>(left.from_row(row), right, size, out + row * right.stride);
  if (row == size) return;
  // A last block that overlaps the others is faster than single rows, but it would multiply some twice.
  if (!Multiplies && size > 5)
    return multiply_block<Multiplies, 5, Vectors>(left.from_row(size - 5), right, size,
                                                  out + (size - 5) * right.stride);
  for (; row < size; ++row)
    multiply_block<Multiplies, 1, Vectors>(left.from_row(row), right, size, out + row * right.stride);
}

/// Computes the first `columns` columns of `left * right`, rounded up to whole vectors. `left` is `size` by `size`.
template <bool Multiplies, class Real>
HWY_NOINLINE void multiply(Entries<Real> left, Rows<Real> right, std::size_t size, std::size_t columns, Real* out) {
  std::size_t column = 0;
  for (; column + (block_vectors - 1) * lanes<Real> < columns; column += block_vectors * lanes<Real>)
    multiply_columns<Multiplies, block_vectors, Real>(left, {right.values + column, right.stride}, size, out + column);
  for (; column < columns; column += lanes<Real>)
    multiply_columns<Multiplies, 1, Real>(left, {right.values + column, right.stride}, size, out + column);
}

/// Widens 32-bit integers to the size of a lane.
template <class Real>
HWY_INLINE Vector<hwy::MakeSigned<Real>> widen(hn::Vec<hn::Rebind<std::int32_t, Tag<Real>>> narrow) {
  if constexpr (sizeof(Real) == sizeof(std::int32_t)) {
    return narrow;
  } else {
    return hn::PromoteTo(Tag<std::int64_t>(), narrow);
  }
}

/// Loads a vector of a tip's codes, with one in each lane.
template <class Real>
HWY_INLINE auto load_codes(const std::uint8_t* codes) {
  return hn::PromoteTo(hn::Rebind<std::int32_t, Tag<Real>>(), hn::LoadU(hn::Rebind<std::uint8_t, Tag<Real>>(), codes));
}

/// A tip's codes for one tile, widened to the size of a lane, and clamped to the last valid code.
template <class Real>
struct alignas(64) WideCodes : std::array<hwy::MakeSigned<Real>, tile_patterns> {
  HWY_INLINE WideCodes(const std::uint8_t* codes, std::size_t code_count) {
    const auto highest = hn::Set(hn::Rebind<std::int32_t, Tag<Real>>(), static_cast<std::int32_t>(code_count - 1));
    for (std::size_t i = 0; i < tile_patterns; i += lanes<Real>)
      hn::Store(widen<Real>(hn::Min(load_codes<Real>(codes + i), highest)), Tag<hwy::MakeSigned<Real>>(), &(*this)[i]);
  }
};

/// One vector of codes, which selects entries of a table that is held in registers, one vector for each part.
template <class Real>
struct Codes {
  using Index = hwy::MakeSigned<Real>;

  HWY_INLINE explicit Codes(Vector<Index> wide)
      : whole(wide),
        within_part(hn::IndicesFromVec(Tag<Real>(), hn::And(whole, hn::Set(Tag<Index>(), lanes<Real> - 1)))) {}

  /// Selects from the first part of the table.
  HWY_INLINE Vector<Real> from(Vector<Real> part) const { return hn::TableLookupLanes(part, within_part); }
  /// Selects from a later part, which begins at the code `first`. Lanes with lower codes keep `found_before`.
  HWY_INLINE Vector<Real> from(Vector<Real> part, std::size_t first, Vector<Real> found_before) const {
    return hn::IfThenElse(at_least(first), from(part), found_before);
  }
  HWY_INLINE auto at_least(std::size_t code) const {
    return hn::RebindMask(Tag<Real>(), hn::Gt(whole, hn::Set(Tag<Index>(), static_cast<Index>(code - 1))));
  }

  Vector<Index> whole;
  decltype(hn::IndicesFromVec(Tag<Real>(), whole)) within_part;
};

/// Does `look_up` with each row of the table held in `Parts` vector registers. If `Parts` is 0, it gathers from memory.
template <bool Multiplies, std::size_t Parts, class Real>
HWY_INLINE void look_up_in(Rows<Real> table, std::size_t rows, const WideCodes<Real>& codes, std::size_t patterns,
                           Real* out) {
  const Tag<Real> tag;
  for (std::size_t row = 0; row < rows; ++row) {
    const Real* entries = table.values + row * table.stride;
    std::array<Vector<Real>, std::max<std::size_t>(Parts, 1)> parts;
    for (std::size_t part = 0; part < Parts; ++part) parts[part] = hn::LoadU(tag, entries + part * lanes<Real>);
    for (std::size_t pattern = 0; pattern < patterns; pattern += lanes<Real>) {
      const Codes<Real> picked(hn::Load(Tag<hwy::MakeSigned<Real>>(), &codes[pattern]));
      Vector<Real> found = Parts == 0 ? hn::GatherIndex(tag, entries, picked.whole) : picked.from(parts[0]);
      for (std::size_t part = 1; part < Parts; ++part) found = picked.from(parts[part], part * lanes<Real>, found);
      store_or_multiply<Multiplies>(found, out + row * tile_patterns + pattern);
    }
  }
}

/// Does `look_up` with a load for each lane. For up to four lanes, that is faster than a gather instruction.
template <bool Multiplies, class Real>
HWY_INLINE void look_up_by_lane(Rows<Real> table, std::size_t rows, const WideCodes<Real>& codes, std::size_t patterns,
                                Real* out) {
  const Tag<Real> tag;
  for (std::size_t pattern = 0; pattern < patterns; pattern += lanes<Real>) {
    std::array<std::size_t, lanes<Real>> columns;
    std::copy_n(&codes[pattern], lanes<Real>, columns.begin());
    for (std::size_t row = 0; row < rows; ++row) {
      const auto lane = [&](std::size_t i)
                            HWY_ATTR { return hn::Set(tag, table.values[row * table.stride + columns[i]]); };
      Vector<Real> found = hn::OddEven(lane(1), lane(0));
      if constexpr (lanes<Real> == 4) found = ConcatUpperLower(tag, hn::OddEven(lane(3), lane(2)), found);
      store_or_multiply<Multiplies>(found, out + row * tile_patterns + pattern);
    }
  }
}

/// For each of `rows` rows and each pattern, computes the entry of `table` that the pattern's code selects.
template <bool Multiplies, class Real>
HWY_NOINLINE void look_up(Rows<Real> table, std::size_t rows, std::size_t code_count, const std::uint8_t* codes,
                          std::size_t patterns, Real* out) {
  const WideCodes<Real> wide(codes, code_count);
  if constexpr (lanes<Real> == 2 || lanes<Real> == 4) {
    look_up_by_lane<Multiplies>(table, rows, wide, patterns, out);
  } else {
    if (code_count <= lanes<Real>) return look_up_in<Multiplies, 1>(table, rows, wide, patterns, out);
    if (code_count <= 2 * lanes<Real>) return look_up_in<Multiplies, 2>(table, rows, wide, patterns, out);
    if (code_count <= 3 * lanes<Real>) return look_up_in<Multiplies, 3>(table, rows, wide, patterns, out);
    if (code_count <= 4 * lanes<Real>) return look_up_in<Multiplies, 4>(table, rows, wide, patterns, out);
    look_up_in<Multiplies, 0>(table, rows, wide, patterns, out);
  }
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
