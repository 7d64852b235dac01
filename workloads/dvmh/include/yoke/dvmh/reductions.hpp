#pragma once

// The partial results of a Fortran loop's reductions. Cores and GPUs use the same bytes, called a record.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "yoke/grid/detail/accumulators.hpp"

namespace yoke::dvmh {

using grid::Index;

enum class Operation : std::uint8_t {
  sum,
  product,
  max,
  min,
  all,
  any,
  eqv,
  neqv,
  terms,  ///< A real or complex sum that receives each iteration's term, so that its bits do not depend on the split.
  maxloc,
  minloc,
};

enum class NumberType : std::uint8_t { int8, int16, int32, int64, float32, float64 };

/// Calls `visit` with a zero of that type.
template <class Visit>
YOKE_ANYWHERE void with_type(NumberType type, const Visit& visit) {
  switch (type) {
    case NumberType::int8: return visit(std::int8_t{});
    case NumberType::int16: return visit(std::int16_t{});
    case NumberType::int32: return visit(std::int32_t{});
    case NumberType::int64: return visit(std::int64_t{});
    case NumberType::float32: return visit(float{});
    case NumberType::float64: return visit(double{});
  }
}

/// A record starts with this many bytes, of which the first is 0 until the record has been initialised.
inline constexpr std::size_t record_header_bytes = 16;
/// The byte that fills a location until the body assigns it.
inline constexpr unsigned char unassigned_byte = 0xA5;

/// One reduction within a record. All offsets are multiples of 16.
///
/// Most reductions are their partial result, which the body updates in place. A sum of terms keeps a `RealSum` for each
/// part of the number. MAXLOC and MINLOC keep the best candidate: its place in the serial order plus one, its value,
/// and its location, each at the start of 16 bytes. For those three, the body works on a separate area.
struct ReductionSlot {
  YOKE_ANYWHERE bool locates() const { return operation >= Operation::maxloc; }

  /// Combines two arrays of partial results.
  YOKE_ANYWHERE void combine(std::byte* into, const std::byte* from) const {
    with_type(type, [&](auto zero) {
      using T = decltype(zero);
      T* a = reinterpret_cast<T*>(into);
      const T* b = reinterpret_cast<const T*>(from);
      if (operation == Operation::product && is_complex) return multiply_complex(a, b);
      for (std::size_t at = 0; at < numbers; ++at) a[at] = combined(a[at], b[at]);
    });
  }

  /// Takes what the body has left in the work area, for the iterations at `place` in the serial order. It then resets
  /// that area from the `initial` record.
  YOKE_ANYWHERE void collect(std::byte* record, const std::byte* initial, Index place) const {
    if (operation < Operation::terms) return;
    if (operation == Operation::terms) {
      with_type(type, [&](auto zero) {
        const auto* term = reinterpret_cast<const decltype(zero)*>(record + work);
        for (std::size_t at = 0; at < numbers; ++at) sums_in(record)[at].add(static_cast<double>(term[at]), 0);
      });
    } else {
      bool is_changed = false;
      for (std::size_t at = work; at < work + work_bytes; ++at) is_changed = is_changed || record[at] != initial[at];
      if (is_changed) offer(record, place + 1, record + work);
    }
    std::memcpy(record + work, initial + work, work_bytes);
  }

  YOKE_ANYWHERE void merge(std::byte* record, const std::byte* other) const {
    if (operation == Operation::terms) {
      const auto* sums = reinterpret_cast<const grid::detail::RealSum*>(other + state);
      for (std::size_t at = 0; at < numbers; ++at) sums_in(record)[at].merge(sums[at]);
    } else if (locates()) {
      const Index place = *reinterpret_cast<const Index*>(other + state);
      if (place > 0) offer(record, place, other + state + 16);
    } else {
      combine(record + state, other + state);
    }
  }

  YOKE_ANYWHERE grid::detail::RealSum* sums_in(std::byte* record) const {
    return reinterpret_cast<grid::detail::RealSum*>(record + state);
  }

  Operation operation;
  NumberType type;
  bool is_complex;
  bool takes_last;      ///< Whether the last of equal extremes wins, and not the first.
  std::size_t numbers;  ///< A complex number counts as two.
  std::size_t state;
  std::size_t work;
  std::size_t work_bytes;

 private:
  template <class T>
  YOKE_ANYWHERE T combined(T a, T b) const {
    // Integers wrap around.
    using Sum =
        std::conditional_t<std::is_integral_v<T>, grid::detail::IntegerAccumulator<false>, grid::detail::RealSum>;
    using Product =
        std::conditional_t<std::is_integral_v<T>, grid::detail::IntegerAccumulator<true>, grid::detail::RealProduct>;
    switch (operation) {
      case Operation::sum: return Sum::combine(a, b);
      case Operation::product: return Product::combine(a, b);
      case Operation::max: return b > a || a != a ? b : a;  // NOLINT(misc-redundant-expression): a NaN gives way
      case Operation::min: return b < a || a != a ? b : a;  // NOLINT(misc-redundant-expression)
      case Operation::all: return b == 0 ? b : a;
      case Operation::any: return b != 0 ? b : a;
      default: return ((a != 0) == (b != 0)) == (operation == Operation::eqv) ? 1 : 0;
    }
  }

  template <class T>
  YOKE_ANYWHERE void multiply_complex(T* a, const T* b) const {
    for (std::size_t at = 0; at < numbers; at += 2) {
      const T real = a[at] * b[at] - a[at + 1] * b[at + 1];
      a[at + 1] = a[at] * b[at + 1] + a[at + 1] * b[at];
      a[at] = real;
    }
  }

  YOKE_ANYWHERE void offer(std::byte* record, Index place, const std::byte* candidate) const {
    Index& best_place = *reinterpret_cast<Index*>(record + state);
    bool wins = best_place == 0;
    with_type(type, [&](auto zero) {
      const auto value = *reinterpret_cast<const decltype(zero)*>(candidate);
      const auto best = *reinterpret_cast<const decltype(zero)*>(record + state + 16);
      wins = wins ||
             (value == best ? (place > best_place) == takes_last : (value > best) == (operation == Operation::maxloc));
    });
    if (!wins) return;
    best_place = place;
    std::memcpy(record + state + 16, candidate, work_bytes);
  }
};

/// Merges the record `other` into `record`. Either may be uninitialised.
YOKE_ANYWHERE inline void merge_records(const ReductionSlot* slots, std::size_t count, std::size_t bytes,
                                        std::byte* record, const std::byte* other) {
  if (other[0] == std::byte{0}) return;
  if (record[0] == std::byte{0}) {
    std::memcpy(record, other, bytes);
    return;
  }
  for (std::size_t at = 0; at < count; ++at) slots[at].merge(record, other);
}

}  // namespace yoke::dvmh
