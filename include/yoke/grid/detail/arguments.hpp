#pragma once

// How each kind of argument reaches a loop's body, and what becomes of a reduction's contributions.

#include <cstring>
#include <utility>

#include "yoke/grid/detail/program.hpp"
#include "yoke/grid/reduction.hpp"

namespace yoke::grid::detail {

/// `T` is const unless the loop writes the array.
template <class T, std::size_t N>
struct ArrayUse {
  /// Has cores fetch each whole row shortly before the loop reaches it. That pays where a body follows many short
  /// streams.
  [[nodiscard]] ArrayUse prefetched(const Prefetch& what = {}) const { return {array, what}; }

  std::shared_ptr<ArrayStorage> array;
  Prefetch prefetch{.rows = 0};
};

template <class Argument>
struct Binding;

template <class T, std::size_t N>
struct Binding<ArrayUse<T, N>> {
  static constexpr std::size_t count = 0;
  using Accumulator = IntegerAccumulator<false>;  // there are none of them
  using Local = View<T, N>;

  static ArgumentUse use(const ArrayUse<T, N>& argument) { return {argument.array, !std::is_const_v<T>, argument.prefetch}; }
  YOKE_ANYWHERE static Local local(const ArrayDescriptor& descriptor, const Point4& /*at*/) { return Local(descriptor); }
  YOKE_ANYWHERE static Local body_argument(const Local& view) { return view; }
  static void finish(const ArrayUse<T, N>& /*argument*/, const Box4& /*loop_box*/, Accumulator* /*accumulators*/) {}
};

template <class AccumulatorType, class Variable, std::size_t Axes>
struct Binding<Reduction<AccumulatorType, Variable, Axes>> {
  using Argument = Reduction<AccumulatorType, Variable, Axes>;
  using T = typename Argument::T;
  static constexpr std::size_t count = Argument::count;
  using Accumulator = AccumulatorType;
  /// What one point contributes.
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
      if (accumulators->apply_to(*numbers)) *argument.where = unpadded<Axes>(point_at(loop_box, accumulators->flat_index));
    } else {
      for (std::size_t element = 0; element < count; ++element) accumulators[element].apply_to(numbers[element]);
    }
  }
};

/// How the body of a plain loop sees a point.
template <std::size_t N>
struct LastAxes {
  static constexpr std::size_t axes = N;
  template <std::size_t Axis>
  static constexpr Index index(const Point4& at) {
    return at[max_axes - N + Axis];
  }
};

/// The argument at one position of a loop's list.
template <std::size_t Position, class Argument>
struct Slot : Binding<Argument> {
  static constexpr std::size_t position = Position;
};

template <class Bound>
struct SlotAccumulators {
  std::array<typename Bound::Accumulator, Bound::count> accumulators;
};

template <class... Slots>
struct ReductionRecord : SlotAccumulators<Slots>... {
  static constexpr bool has_accumulators = (Slots::count + ... + 0) > 0;

  template <class Bound>
  constexpr auto& of() {
    return static_cast<SlotAccumulators<Bound>&>(*this).accumulators;
  }

  /// Records travel as bytes, which need not be aligned.
  static void merge(std::byte* into, const std::byte* from) {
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
