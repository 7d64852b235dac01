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

  std::shared_ptr<Storage> array;
  Prefetch prefetch{.rows = 0};
};

template <class Argument>
struct Binding;

template <class T, std::size_t N>
struct Binding<ArrayUse<T, N>> {
  static constexpr std::size_t count = 0;
  using Tally = Whole<false>;  // there are none of them
  using Local = View<T, N>;

  static Use use(const ArrayUse<T, N>& argument) { return {argument.array, !std::is_const_v<T>, argument.prefetch}; }
  YOKE_ANYWHERE static Local local(const Frame& frame, const Point4& /*at*/) { return Local(frame); }
  YOKE_ANYWHERE static Local given(const Local& view) { return view; }
  static void finish(const ArrayUse<T, N>& /*argument*/, const Box4& /*whole*/, Tally* /*tallies*/) {}
};

template <class TallyType, class Variable, std::size_t Axes>
struct Binding<Reduction<TallyType, Variable, Axes>> {
  using Argument = Reduction<TallyType, Variable, Axes>;
  using T = typename Argument::T;
  static constexpr std::size_t count = Argument::count;
  using Tally = TallyType;
  /// What one point contributes.
  using Local = std::array<T, count>;

  static Use use(const Argument& /*argument*/) { return {}; }

  YOKE_ANYWHERE static Local local(const Frame& /*frame*/, const Point4& /*at*/) {
    return units(std::make_index_sequence<count>());
  }
  template <std::size_t... Element>
  YOKE_ANYWHERE static Local units(std::index_sequence<Element...> /*elements*/) {
    constexpr T unit = Tally::template unit<T>;
    return {(static_cast<void>(Element), unit)...};
  }
  YOKE_ANYWHERE static auto given(Local& so_far) { return Contribution<Tally, T, count>(so_far); }

  static void finish(const Argument& argument, const Box4& whole, Tally* tallies) {
    T* numbers = Numbers<Variable>::first(*argument.variable);
    if constexpr (Axes > 0) {
      if (tallies->apply_to(*numbers)) *argument.where = unpadded<Axes>(point_at(whole, tallies->place));
    } else {
      for (std::size_t element = 0; element < count; ++element) tallies[element].apply_to(numbers[element]);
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
struct SlotTallies {
  std::array<typename Bound::Tally, Bound::count> tallies;
};

template <class... Slots>
struct Record : SlotTallies<Slots>... {
  static constexpr bool has_tallies = (Slots::count + ... + 0) > 0;

  template <class Bound>
  constexpr auto& of() {
    return static_cast<SlotTallies<Bound>&>(*this).tallies;
  }

  /// Records travel as bytes, which need not be aligned.
  static void merge(std::byte* into, const std::byte* from) {
    Record total;
    Record other;
    std::memcpy(&total, into, sizeof(Record));
    std::memcpy(&other, from, sizeof(Record));
    (merge_each(total.template of<Slots>(), other.template of<Slots>()), ...);
    std::memcpy(into, &total, sizeof(Record));
  }

  template <class Tallies>
  static void merge_each(Tallies& into, const Tallies& from) {
    for (std::size_t element = 0; element != into.size(); ++element) into[element].merge(from[element]);
  }
};

}  // namespace yoke::grid::detail
