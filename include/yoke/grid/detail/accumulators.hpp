#pragma once

// Accumulators, which hold the partial results of reductions. They can be merged in any order and give the same bits,
// so a result does not depend on the split, the number of threads or the device. An accumulator whose bytes are all
// zero is empty.
//
// Each accumulator has these members:
//
// - `identity` and `combine` form the contribution of one point, in the variable's own type.
// - `add` accumulates one contribution. Its `flat_index` is the point's row-major position in the loop.
// - `merge` adds another accumulator.
// - `apply_to` combines the result with the caller's variable.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include "yoke/export.h"
#include "yoke/grid/view.hpp"

namespace yoke::grid::detail {

/// A reproducible floating-point sum, after Demmel and Nguyen (2013).
///
/// Each term is cut into 40-bit digits at fixed binary positions, and the digits are added exactly, as integers. Only
/// the three highest positions that any term reaches are kept, so each term loses less than 2^-80 of the largest.
struct RealSum {
  using Value = double;
  __extension__ using Digits = __int128;
  static constexpr int digit_bits = 40;
  static constexpr double radix = 0x1p40;
  static constexpr int lowest_exponent = -1000;

  template <class T>
  static constexpr T identity = 0;
  template <class T>
  static constexpr T combine(T a, T b) {
    return a + b;
  }

  /// Raises the level to fit a finite term of this magnitude. Returns the factor that scales a term so that its integer
  /// part is its first digit.
  YOKE_ANYWHERE double scale_for(double magnitude) {
    const int biased_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52);
    raise_level((biased_exponent - 1023 - lowest_exponent) / digit_bits);
    return std::bit_cast<double>(static_cast<std::uint64_t>(1023 - lowest_exponent - digit_bits * level) << 52);
  }

  YOKE_ANYWHERE void raise_level(int wanted) {
    for (; level < wanted; ++level) digits = {0, digits[0], digits[1]};
  }

  YOKE_ANYWHERE void add(double term, Index /*flat_index*/) {
    if (!(std::fabs(term) <= std::numeric_limits<double>::max())) {
      non_finite += term;
      return;
    }
    double rest = term * scale_for(std::fabs(term));
    for (Digits& sum : digits) {
      const double digit = std::trunc(rest);
      sum += static_cast<std::int64_t>(digit);
      rest = (rest - digit) * radix;
    }
  }

  YOKE_ANYWHERE void merge(RealSum other) {
    raise_level(other.level);
    other.raise_level(level);
    digits = {digits[0] + other.digits[0], digits[1] + other.digits[1], digits[2] + other.digits[2]};
    non_finite += other.non_finite;
  }

  template <class T>
  void apply_to(T& variable) {
    add(variable, 0);
    long double total = 0;
    for (const Digits sum : digits) total = total * radix + static_cast<long double>(sum);
    variable = static_cast<T>(std::ldexp(total, lowest_exponent + digit_bits * (level - 2)) + non_finite);
  }

  std::array<Digits, 3> digits;  ///< The sum at each position, the most significant first.
  double non_finite;             ///< The sum of the infinite and NaN terms.
  int level;                     ///< The position of `digits[0]`, in digits above 2^lowest_exponent.
};

/// A floating-point product in double-double precision, with a separate exponent so that it cannot overflow midway.
///
/// The order of the factors can change the rounded result only if the exact one is very near a rounding tie: within
/// 2^-50 ulp times the number of factors.
struct RealProduct {
  using Value = double;

  template <class T>
  static constexpr T identity = 1;
  template <class T>
  static constexpr T combine(T a, T b) {
    return a * b;
  }

  YOKE_ANYWHERE void add(double factor, Index /*flat_index*/) {
    int power = 0;
    const double fraction = std::frexp(factor, &power);
    merge({fraction, 0, power, true});
  }

  YOKE_ANYWHERE void merge(const RealProduct& other) {
    if (!other.has_factors) return;
    if (!has_factors) *this = {1, 0, 0, true};
    const double leading = high * other.high;
    const double trailing = std::fma(high, other.high, -leading) + (high * other.low + low * other.high);
    if (leading == 0 || !(std::fabs(leading) <= 1)) {
      *this = {leading, 0, 0, true};
      return;
    }
    int power = 0;
    const double rounded = leading + trailing;
    high = std::frexp(rounded, &power);
    low = std::ldexp(trailing - (rounded - leading), -power);
    exponent += other.exponent + power;
  }

  template <class T>
  void apply_to(T& variable) {
    add(variable, 0);
    variable = static_cast<T>(std::ldexp(high, static_cast<int>(std::clamp<std::int64_t>(exponent, -4096, 4096))));
  }

  double high;
  double low;
  std::int64_t exponent;
  bool has_factors;
};

/// The sum or product of integers, which wraps around.
template <bool Multiplies>
struct IntegerAccumulator {
  using Value = std::uint64_t;

  template <class T>
  static constexpr T identity = Multiplies ? 1 : 0;
  template <class T>
  static constexpr T combine(T a, T b) {
    const auto wide = [](T number) { return static_cast<Value>(number); };
    return static_cast<T>(Multiplies ? wide(a) * wide(b) : wide(a) + wide(b));
  }

  constexpr Value total() const { return minus_identity + identity<Value>; }
  constexpr void add(Value value, Index /*flat_index*/) { minus_identity = combine(total(), value) - identity<Value>; }
  constexpr void merge(const IntegerAccumulator& other) { add(other.total(), 0); }

  template <class T>
  void apply_to(T& variable) const {
    variable = combine(variable, static_cast<T>(total()));
  }

  Value minus_identity;  ///< The total minus the identity, so that zero bytes are an empty product too.
};

/// The maximum or minimum, and the first position at which it occurs. A NaN beats all numbers, so it is never hidden.
template <class Wide, bool Greatest>
struct Extremum {
  using Value = Wide;

  template <class T>
  static constexpr T identity = [] {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) return Greatest ? -Limits::infinity() : Limits::infinity();
    return Greatest ? Limits::lowest() : Limits::max();
  }();

  template <class T>
  static constexpr bool beats(T a, T b) {
    // This has no branch, so that it can be vectorised.
    return (Greatest ? !(a <= b) : !(a >= b)) & (b == b);  // NOLINT(misc-redundant-expression,readability-implicit-*)
  }
  template <class T>
  static constexpr T combine(T a, T b) {
    return beats(b, a) ? b : a;
  }

  constexpr void add(Value value, Index value_index) {
    if (!found || beats(value, best) || (!beats(best, value) && value_index < flat_index))
      *this = {value, value_index, true};
  }
  constexpr void merge(const Extremum& other) {
    if (other.found) add(other.best, other.flat_index);
  }

  /// Stores the extremum in `variable` if it beats the value there, and returns whether it did.
  template <class T>
  bool apply_to(T& variable) const {
    const bool wins = found && beats(static_cast<T>(best), variable);
    if (wins) variable = static_cast<T>(best);
    return wins;
  }

  Value best;
  Index flat_index;
  bool found;
};

/// The maximum number of values that `add_all` takes.
inline constexpr Index batch_points = 256;

/// Accumulates the contributions of consecutive points, of which the first is at `flat_index`.
template <class Accumulator>
void add_all(Accumulator& accumulator, std::span<const typename Accumulator::Value> values, Index flat_index) {
  if constexpr (requires { accumulator.best; }) {
    // Few batches hold a new extremum, so a vectorised test skips most of them.
    Index beaten = 0;
    for (const auto value : values) beaten += Accumulator::beats(value, accumulator.best) ? 1 : 0;
    if (accumulator.found && flat_index > accumulator.flat_index && beaten == 0) return;
  }
  Accumulator local = accumulator;
  for (const auto value : values) local.add(value, flat_index++);
  accumulator = local;
}
// These overloads are vectorised explicitly, in src/grid/batch_accumulation.cpp.
YOKE_API void add_all(RealSum& accumulator, std::span<const double> values, Index flat_index);
YOKE_API void add_all(Extremum<double, true>& accumulator, std::span<const double> values, Index flat_index);
YOKE_API void add_all(Extremum<double, false>& accumulator, std::span<const double> values, Index flat_index);

}  // namespace yoke::grid::detail
