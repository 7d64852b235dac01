#pragma once

// Reductions: the loop arguments `sum`, `product`, `max` and `min`.
//
// The loop combines the contributions of its points with the variable's current value, and every rank receives the
// result. The result is reproducible: it has the same bits for any split, number of threads and order of the points.
//
// A variable is a number, or a `std::array` of up to 64 numbers that are reduced separately.

#include <array>
#include <type_traits>

#include "yoke/grid/detail/accumulators.hpp"

namespace yoke::grid {

/// The parameter that a loop's body receives for a reduction of `Count` numbers. It is valid only during that call.
template <class Accumulator, class T, std::size_t Count>
class Contribution {
 public:
  YOKE_ANYWHERE explicit Contribution(std::array<T, Count>& partial) : partial_(&partial) {}

  /// Contributes `value` to a variable that is a single number. A point may call this any number of times.
  template <class Value>
  YOKE_ANYWHERE void take(Value value) const {
    static_assert(Count == 1, "say which element of the array takes the value");
    take(0, value);
  }
  /// Contributes `value` to one element of a variable that is an array.
  template <class Value>
  YOKE_ANYWHERE void take(std::size_t element, Value value) const {
    static_assert(std::is_floating_point_v<T> || !std::is_floating_point_v<Value>,
                  "an integer variable would drop the fraction");
    (*partial_)[element] = Accumulator::combine((*partial_)[element], static_cast<T>(value));
  }

 private:
  std::array<T, Count>* partial_;
};

namespace detail {

/// Presents a reduction variable, which is a number or a `std::array`, as `count` numbers of one type.
template <class Variable>
struct VariableTraits {
  using Type = Variable;
  static constexpr std::size_t count = 1;
  static Type* first(Variable& variable) { return &variable; }
};
template <class T, std::size_t Count>
struct VariableTraits<std::array<T, Count>> {
  using Type = T;
  static constexpr std::size_t count = Count;
  static Type* first(std::array<T, Count>& variable) { return variable.data(); }
};

template <class Variable>
inline constexpr bool is_real = std::is_floating_point_v<typename VariableTraits<Variable>::Type>;

/// The 64-bit type in which the variable's numbers are compared.
template <class Variable>
using Wide = std::conditional_t<
    is_real<Variable>, double,
    std::conditional_t<std::is_signed_v<typename VariableTraits<Variable>::Type>, std::int64_t, std::uint64_t>>;

/// A reduction as a loop's argument. If `Axes` is not 0, the loop also reports the location of the extremum.
template <class AccumulatorType, class Variable, std::size_t Axes = 0>
struct Reduction {
  using Accumulator = AccumulatorType;
  using T = typename VariableTraits<Variable>::Type;
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double), "only numbers of up to 64 bits can be reduced");
  static constexpr std::size_t count = VariableTraits<Variable>::count;
  static_assert(count <= 64, "every point contributes to every element, so an array may have up to 64");
  static constexpr std::size_t located_axes = Axes;
  static_assert(Axes == 0 || count == 1, "only a single number can be located");

  Variable* variable;
  Point<Axes>* where = nullptr;
};

}  // namespace detail

/// Adds the points' contributions to `variable`.
///
/// For floating-point numbers, the error is one final rounding, plus less than 2^-80 of the largest term for each term.
/// Integers wrap around.
template <class Variable>
auto sum(Variable& variable) {
  using Accumulator = std::conditional_t<detail::is_real<Variable>, detail::RealSum, detail::IntegerAccumulator<false>>;
  return detail::Reduction<Accumulator, Variable>{&variable};
}

/// Multiplies `variable` by the points' contributions. A floating-point product cannot overflow before its final
/// rounding. Integers wrap around.
template <class Variable>
auto product(Variable& variable) {
  using Accumulator =
      std::conditional_t<detail::is_real<Variable>, detail::RealProduct, detail::IntegerAccumulator<true>>;
  return detail::Reduction<Accumulator, Variable>{&variable};
}

/// Sets `variable` to the maximum of itself and the points' contributions. If any of them is NaN, so is the result.
template <class Variable>
auto max(Variable& variable) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, true>, Variable>{&variable};
}

/// Sets `variable` to the minimum of itself and the points' contributions. If any of them is NaN, so is the result.
template <class Variable>
auto min(Variable& variable) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, false>, Variable>{&variable};
}

/// Finds the maximum and its location. If a contribution exceeds `variable`, `where` becomes the first point, in
/// row-major order, that contributed the maximum. Otherwise `where` is unchanged.
template <class Variable, std::size_t N>
auto max(Variable& variable, Point<N>& where) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, true>, Variable, N>{&variable, &where};
}

/// Finds the minimum and its location, in the same way.
template <class Variable, std::size_t N>
auto min(Variable& variable, Point<N>& where) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, false>, Variable, N>{&variable, &where};
}

}  // namespace yoke::grid
