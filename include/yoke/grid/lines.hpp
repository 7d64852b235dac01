#pragma once

#include "yoke/grid/loop.hpp"

namespace yoke::grid {

/// Gives a body of `Lines` access to its line's temporary storage, which has `Values` numbers at each point.
///
/// The forward sweep leaves values here for the backward sweep, such as the coefficients of an elimination.
template <class T, std::size_t Values>
class Kept {
 public:
  YOKE_ANYWHERE explicit Kept(T* own) : own_(own) {}

  /// Returns number `value` of the point that is `offset` further along the line. Beyond the ends of the line all
  /// values are 0, and must not be changed.
  YOKE_ANYWHERE T& operator()(Index offset, Index value) const {
    return own_[(offset * Index{Values} + value) * detail::line_batch];
  }

 private:
  T* own_;
};

namespace detail {

/// The implicit first argument of `Lines::run`, for which the body receives a `Kept`.
template <class T, std::size_t Values>
struct KeptUse {};

template <class T, std::size_t Values>
struct Binding<KeptUse<T, Values>> {
  static constexpr std::size_t count = 0;
  using Accumulator = IntegerAccumulator<false>;  // a placeholder, since `count` is 0
  using Local = Kept<T, Values>;

  static ArgumentUse use(const KeptUse<T, Values>& /*argument*/) { return {}; }
  YOKE_ANYWHERE static Local local(const ArrayDescriptor& descriptor, const Point4& at) {
    const Index line = descriptor.offset + at[0] * descriptor.strides[0] + at[1] * descriptor.strides[1];
    return Local(reinterpret_cast<T*>(descriptor.data) + (line + at[2] * Index{Values} * line_batch + at[3]));
  }
  YOKE_ANYWHERE static Local body_argument(const Local& kept) { return kept; }
};

/// Converts the internal coordinates of lines (see `line_batch`) to the indices that the body receives. The lines run
/// along axis `Along`, and the vector lanes along the last of the other axes.
template <std::size_t N, std::size_t Along>
struct AlongAxis {
  static constexpr std::size_t axes = N;
  template <std::size_t Axis>
  static constexpr Index index(const Point4& at) {
    constexpr std::size_t lane_axis = Along == N - 1 ? N - 2 : N - 1;
    return Axis == Along ? at[2] : Axis == lane_axis ? at[1] * line_batch + at[3] : at[0];
  }
};

}  // namespace detail

/// Sweeps independent lines along one axis of a box, first forward and then backward, as a banded solver does.
///
/// Each point has `Values` temporary numbers of type `T`, called its kept values. On a CPU, a few lines at a time do
/// both sweeps, so those values stay in the cache. The code is vectorised across the lines, whichever axis they follow.
///
/// If the layout cuts the lines, it must cut no other axis, and the devices form a pipeline. This object owns the
/// memory for the kept values of the pipeline's stages in progress, and on a GPU for those of all points.
template <std::size_t N, std::size_t Axis, class T, std::size_t Values>
class Lines {
 public:
  static_assert((N == 2 || N == 3) && Axis < N && Values > 0);

  /// Prepares the lines of `box`, and allocates the memory for their kept values.
  ///
  /// A point may read the kept values of points up to `depth` away. In the backward sweep it may read only the first
  /// `returned` values of those neighbours, since only these are sent back between devices.
  Lines(const Layout<N>& layout, const Box<N>& box, Index depth = 1, Index returned = Values)
      : lines_(detail::prepare_lines(
            {layout.erased(), detail::padded(box), max_axes - N + Axis, sizeof(T), Values, returned, depth})) {}

  /// Runs both sweeps. It may return before they have completed.
  ///
  /// Both bodies take the point's indices, a `Kept<T, Values>`, and then a view for each `read` or `write` in `arrays`.
  /// `forward` sets its point's kept values from those of earlier points. `backward` may change them, and sees the
  /// values of later points as it has left them. Neither may read an array element after another point has written it.
  template <class Forward, class Backward, class... Arrays>
  void run(const Forward& forward, const Backward& backward, const Arrays&... arrays) const {
    static_assert(((detail::Binding<Arrays>::count == 0) && ...), "lines take no reductions");
    run_with(std::index_sequence_for<void, Arrays...>(), forward, backward, detail::KeptUse<T, Values>(), arrays...);
  }

 private:
  template <std::size_t... Position, class Forward, class Backward, class... Arguments>
  void run_with(std::index_sequence<Position...> /*positions*/, const Forward& forward, const Backward& backward,
                const Arguments&... arguments) const {
    using Indexing = detail::AlongAxis<N, Axis>;
    detail::run(*lines_, detail::program_of<Indexing, detail::Slot<Position, Arguments>...>(forward, arguments...),
                detail::program_of<Indexing, detail::Slot<Position, Arguments>...>(backward, arguments...));
  }

  std::shared_ptr<detail::LineSet> lines_;
};

}  // namespace yoke::grid
