#pragma once

#include "yoke/grid/loop.hpp"

namespace yoke::grid {

/// What a line keeps at its points: `Values` numbers at each.
template <class T, std::size_t Values>
class Kept {
 public:
  YOKE_ANYWHERE explicit Kept(T* own) : own_(own) {}

  /// Of the point `offset` further along the line. Beyond its ends, all are 0 and must stay so.
  YOKE_ANYWHERE T& operator()(Index offset, Index value) const {
    return own_[(offset * Index{Values} + value) * detail::line_batch];
  }

 private:
  T* own_;
};

namespace detail {

template <class T, std::size_t Values>
struct KeptUse {};

template <class T, std::size_t Values>
struct Binding<KeptUse<T, Values>> {
  static constexpr std::size_t count = 0;
  using Accumulator = IntegerAccumulator<false>;  // there are none of them
  using Local = Kept<T, Values>;

  static ArgumentUse use(const KeptUse<T, Values>& /*argument*/) { return {}; }
  YOKE_ANYWHERE static Local local(const ArrayDescriptor& descriptor, const Point4& at) {
    const Index line = descriptor.offset + at[0] * descriptor.strides[0] + at[1] * descriptor.strides[1];
    return Local(reinterpret_cast<T*>(descriptor.data) + (line + at[2] * Index{Values} * line_batch + at[3]));
  }
  YOKE_ANYWHERE static Local body_argument(const Local& kept) { return kept; }
};

/// Lanes run along the last axis but `Along`.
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

/// Independent lines along one axis, each of which is swept forward and then back, as in solving banded systems.
///
/// On cores a few lines at a time go both ways, so what the first sweep leaves for the second stays in the cache.
/// Vectors run across the lines, whatever the axis. Where the layout cuts the lines, it must cut no other axis, and the
/// devices form a pipeline. This object holds the kept values of the stages under way, and on a GPU those of all
/// points.
template <std::size_t N, std::size_t Axis, class T, std::size_t Values>
class Lines {
 public:
  static_assert((N == 2 || N == 3) && Axis < N && Values > 0);

  /// A point reads what is kept up to `depth` points away. On the way back, it reads only the first `returned` of its
  /// neighbours' values.
  Lines(const Layout<N>& layout, const Box<N>& box, Index depth = 1, Index returned = Values)
      : lines_(detail::prepare_lines(
            {layout.erased(), detail::padded(box), max_axes - N + Axis, sizeof(T), Values, returned, depth})) {}

  /// Both bodies take the indices, a `Kept<T, Values>`, and then a view for each `read` or `write`. `forward` sets its
  /// point's kept values from those behind. `backward` may change them, and sees those ahead as it has left them.
  /// Neither may read an element after another point has written it.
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
