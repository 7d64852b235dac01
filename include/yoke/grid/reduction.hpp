#pragma once

// Arguments that make a loop reduce. The loop combines what its points contribute with the value that the variable has,
// and every rank gets the result. It has the same bits for any split, any number of threads and any order of the
// points.
//
// A variable is a number, or a `std::array` of up to 64 numbers that are reduced each by itself.

#include <array>
#include <type_traits>

#include "yoke/grid/detail/accumulators.hpp"

namespace yoke::grid {

/// What a loop's body gets for a reduction of `Count` numbers.
template <class Accumulator, class T, std::size_t Count>
class Contribution {
 public:
  YOKE_ANYWHERE explicit Contribution(std::array<T, Count>& partial) : partial_(&partial) {}

  template <class Value>
  YOKE_ANYWHERE void take(Value value) const {
    static_assert(Count == 1, "say which element of the array takes the value");
    take(0, value);
  }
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

template <class Variable>
using Wide = std::conditional_t<
    is_real<Variable>, double,
    std::conditional_t<std::is_signed_v<typename VariableTraits<Variable>::Type>, std::int64_t, std::uint64_t>>;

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

/// Of real numbers, the error is below 2^-80 of the largest term for each term, and one rounding. Integers wrap around.
template <class Variable>
auto sum(Variable& variable) {
  using Accumulator = std::conditional_t<detail::is_real<Variable>, detail::RealSum, detail::IntegerAccumulator<false>>;
  return detail::Reduction<Accumulator, Variable>{&variable};
}

template <class Variable>
auto product(Variable& variable) {
  using Accumulator = std::conditional_t<detail::is_real<Variable>, detail::RealProduct, detail::IntegerAccumulator<true>>;
  return detail::Reduction<Accumulator, Variable>{&variable};
}

/// A NaN is both the greatest and the least.
template <class Variable>
auto max(Variable& variable) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, true>, Variable>{&variable};
}

template <class Variable>
auto min(Variable& variable) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, false>, Variable>{&variable};
}

/// If a point beats the variable, `where` becomes the first such point of the best value, in C's order.
template <class Variable, std::size_t N>
auto max(Variable& variable, Point<N>& where) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, true>, Variable, N>{&variable, &where};
}

template <class Variable, std::size_t N>
auto min(Variable& variable, Point<N>& where) {
  return detail::Reduction<detail::Extremum<detail::Wide<Variable>, false>, Variable, N>{&variable, &where};
}

}  // namespace yoke::grid
