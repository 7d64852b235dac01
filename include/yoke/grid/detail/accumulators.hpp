#pragma once

// What a reduction has seen so far. Zero bytes are a tally of nothing, and tallies merge in any order to the same bits:
// that is why a result depends on no split, team or device.
//
// Each has `unit` and `combine` for what one point contributes, and `add`, `merge` and `apply_to`. A `place` numbers
// the loop's points in C's order.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include "yoke/grid/view.hpp"

namespace yoke::grid::detail {

/// Cuts each term into digits at fixed binary places, and adds those as integers (after Demmel and Nguyen 2013). It
/// keeps the three highest places that any term reaches, so a term loses less than 2^-80 of the largest.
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

  /// Makes room for finite terms of up to this magnitude, and returns what scales them to their first digit.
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

  std::array<Digits, 3> digits;
  double non_finite;
  int level;
};

/// Has twice a double's digits and an exponent of its own. So it cannot overflow on the way, and another order could
/// change a result only where that lies within 2^-50 ulp a factor of a tie.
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

  Value minus_identity;
};

/// The greatest or least value, and its first place. A NaN beats all numbers, so that it cannot go unseen.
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
    // Without a branch, so that it vectorises.
    return (Greatest ? !(a <= b) : !(a >= b)) & (b == b);  // NOLINT(misc-redundant-expression,readability-implicit-*)
  }
  template <class T>
  static constexpr T combine(T a, T b) {
    return beats(b, a) ? b : a;
  }

  constexpr void add(Value value, Index value_index) {
    if (!found || beats(value, best) || (!beats(best, value) && value_index < flat_index)) *this = {value, value_index, true};
  }
  constexpr void merge(const Extremum& other) {
    if (other.found) add(other.best, other.flat_index);
  }

  /// Returns whether it beat the variable.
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

/// The most values that `add_all` takes.
inline constexpr Index batch_points = 256;

/// Adds the values of consecutive places.
template <class Accumulator>
void add_all(Accumulator& accumulator, std::span<const typename Accumulator::Value> values, Index flat_index) {
  if constexpr (requires { accumulator.best; }) {
    // Few batches hold a new record, and this vectorises.
    Index beaten = 0;
    for (const auto value : values) beaten += Accumulator::beats(value, accumulator.best) ? 1 : 0;
    if (accumulator.found && flat_index > accumulator.flat_index && beaten == 0) return;
  }
  Accumulator local = accumulator;
  for (const auto value : values) local.add(value, flat_index++);
  accumulator = local;
}
// The same, vectorised.
void add_all(RealSum& accumulator, std::span<const double> values, Index flat_index);
void add_all(Extremum<double, true>& accumulator, std::span<const double> values, Index flat_index);
void add_all(Extremum<double, false>& accumulator, std::span<const double> values, Index flat_index);

}  // namespace yoke::grid::detail
