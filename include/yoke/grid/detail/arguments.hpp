#pragma once

// Passes each kind of loop argument to the body, and collects the results of reductions.

#include <cstring>
#include <utility>

#include "yoke/grid/detail/program.hpp"
#include "yoke/grid/reduction.hpp"

namespace yoke::grid::detail {

/// An array as a loop's argument, as `read` and `write` return it. `T` is const unless the loop writes the array.
template <class T, std::size_t N>
struct ArrayUse {
  /// Has a CPU prefetch each whole row shortly before the loop reaches it. That helps when a body reads many short
  /// streams of memory.
  [[nodiscard]] ArrayUse prefetched(const Prefetch& what = {}) const { return {array, what, is_pointwise}; }
  /// Promises that the body uses only the elements that lie with its point. A `LoopChain` can then fuse more tightly.
  [[nodiscard]] ArrayUse pointwise() const { return {array, prefetch, true}; }

  std::shared_ptr<ArrayStorage> array;
  Prefetch prefetch{.rows = 0};
  bool is_pointwise = false;
};

/// Says how a loop handles one type of argument. A specialisation has these members:
///
/// - `count` is how many numbers the argument reduces, each in an `Accumulator`.
/// - `use` returns the untyped form of the argument.
/// - `local` makes the argument's state for one point, and `body_argument` makes the body's parameter from that.
/// - `finish` stores a reduction's result in the caller's variable.
template <class Argument>
struct Binding;

template <class T, std::size_t N>
struct Binding<ArrayUse<T, N>> {
  static constexpr std::size_t count = 0;
  using Accumulator = IntegerAccumulator<false>;  // a placeholder, since `count` is 0
  using Local = View<T, N>;

  static ArgumentUse use(const ArrayUse<T, N>& argument) {
    return {.array = argument.array,
            .writes = !std::is_const_v<T>,
            .prefetch = argument.prefetch,
            .is_pointwise = argument.is_pointwise};
  }
  YOKE_ANYWHERE static Local local(const ArrayDescriptor& descriptor, const Point4& /*at*/) {
    return Local(descriptor);
  }
  YOKE_ANYWHERE static Local body_argument(const Local& view) { return view; }
  static void finish(const ArrayUse<T, N>& /*argument*/, const Box4& /*loop_box*/, Accumulator* /*accumulators*/) {}
};

template <class AccumulatorType, class Variable, std::size_t Axes>
struct Binding<Reduction<AccumulatorType, Variable, Axes>> {
  using Argument = Reduction<AccumulatorType, Variable, Axes>;
  using T = typename Argument::T;
  static constexpr std::size_t count = Argument::count;
  using Accumulator = AccumulatorType;
  /// The contribution of one point, which starts as the reduction's identity.
  using Local = std::array<T, count>;

  static ArgumentUse use(const Argument& /*argument*/) { return {}; }

  YOKE_ANYWHERE static Local local(const ArrayDescriptor& /*descriptor*/, const Point4& /*at*/) {
    return identities(std::make_index_sequence<count>());
  }
  template <std::size_t... Element>
  YOKE_ANYWHERE static Local identities(std::index_sequence<Element...> /*elements*/) {
    constexpr T identity = Accumulator::template identity<T>;
    return {(static_cast<void>(Element), identity)...};
  }
  YOKE_ANYWHERE static auto body_argument(Local& partial) { return Contribution<Accumulator, T, count>(partial); }

  static void finish(const Argument& argument, const Box4& loop_box, Accumulator* accumulators) {
    T* numbers = VariableTraits<Variable>::first(*argument.variable);
    if constexpr (Axes > 0) {
      if (accumulators->apply_to(*numbers))
        *argument.where = unpadded<Axes>(point_at(loop_box, accumulators->flat_index));
    } else {
      for (std::size_t element = 0; element < count; ++element) accumulators[element].apply_to(numbers[element]);
    }
  }
};

/// Converts a padded point to the indices that the body of a `Loop` receives: the last `N` of its four.
template <std::size_t N>
struct LastAxes {
  static constexpr std::size_t axes = N;
  template <std::size_t Axis>
  static constexpr Index index(const Point4& at) {
    return at[max_axes - N + Axis];
  }
};

/// The binding of the argument at one position. The position makes arguments of the same type distinct.
template <std::size_t Position, class Argument>
struct Slot : Binding<Argument> {
  static constexpr std::size_t position = Position;
};

template <class Bound>
struct SlotAccumulators {
  std::array<typename Bound::Accumulator, Bound::count> accumulators;
};

/// The accumulators of all of a loop's reductions, called a record for short. Each CPU thread or GPU block fills its
/// own record, and the records are merged at the end.
template <class... Slots>
struct ReductionRecord : SlotAccumulators<Slots>... {
  static constexpr bool has_accumulators = (Slots::count + ... + 0) > 0;

  template <class Bound>
  constexpr auto& of() {
    return static_cast<SlotAccumulators<Bound>&>(*this).accumulators;
  }

  /// Merges the record at `from` into the one at `into`. Neither needs to be aligned, since records are sent as bytes.
  static void merge(const void* /*body*/, std::byte* into, const std::byte* from) {
    ReductionRecord total;
    ReductionRecord other;
    std::memcpy(&total, into, sizeof(ReductionRecord));
    std::memcpy(&other, from, sizeof(ReductionRecord));
    (merge_each(total.template of<Slots>(), other.template of<Slots>()), ...);
    std::memcpy(into, &total, sizeof(ReductionRecord));
  }

  template <class Accumulators>
  static void merge_each(Accumulators& into, const Accumulators& from) {
    for (std::size_t element = 0; element != into.size(); ++element) into[element].merge(from[element]);
  }
};

}  // namespace yoke::grid::detail
