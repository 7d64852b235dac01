#pragma once

#include <memory>
#include <utility>

#include "yoke/grid/array.hpp"
#include "yoke/grid/detail/cpu_handlers.hpp"

/// A loop's body for every kind of device, written as a lambda without its brackets. It captures by value:
///
///     YOKE_BODY((auto i, auto x, auto y) { y(i) += scale * x(i); })
///
/// It has GPU code if nvcc compiles the file. The text is used twice there, because a lambda that is marked for both
/// host and device reaches the host through a pointer, and so would not be vectorised.
#if defined(__CUDACC__) || defined(YOKE_EMULATED_CUDA)
#include "yoke/grid/detail/gpu_handler.hpp"
#define YOKE_BODY(...) ::yoke::grid::detail::make_bodies([=] __VA_ARGS__, [=] __device__ __VA_ARGS__)

namespace yoke::grid::detail {

template <class OnCpu, class OnGpu>
struct Bodies {
  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    on_cpu(arguments...);
  }
  template <class Indexing, class... Slots>
  static LoopHandlers::OnGpu gpu_handler() {
    return detail::on_gpu<Indexing, Bodies, Slots...>;
  }

  OnCpu on_cpu;
  OnGpu on_gpu;
};

template <class OnCpu, class OnGpu>
Bodies<OnCpu, OnGpu> make_bodies(OnCpu on_cpu, OnGpu on_gpu) {
  return {on_cpu, on_gpu};
}

}  // namespace yoke::grid::detail
#else
#define YOKE_BODY(...) [=] __VA_ARGS__
#endif

namespace yoke::grid {
namespace detail {

template <class Indexing, class... Slots, class Body, class... Arguments>
LoopProgram program_of(const Body& body, const Arguments&... arguments) {
  static_assert(sizeof...(Arguments) < yoke::detail::max_parameters, "a loop takes up to 15 arguments");
  using Cpu = CpuHandlers<Indexing, Body, Slots...>;
  using Accumulators = ReductionRecord<Slots...>;
  LoopHandlers handlers{Cpu::vectorised(), Cpu::point_by_point, nullptr, Accumulators::has_accumulators ? sizeof(Accumulators) : 0,
                    Accumulators::merge};
  if constexpr (requires { body.on_gpu; }) handlers.gpu = Body::template gpu_handler<Indexing, Slots...>();
  return {handlers, std::make_shared<const Body>(body), {Slots::use(arguments)...}};
}

}  // namespace detail

/// Makes an array an argument of a loop, whose body gets a `View<const T, N>`.
template <class T, std::size_t N>
auto read(const Array<T, N>& array) {
  return detail::ArrayUse<const T, N>{array.erased()};
}

/// The body gets a `View<T, N>`. It may read too, but must write only elements that lie with its point.
template <class T, std::size_t N>
auto write(const Array<T, N>& array) {
  return detail::ArrayUse<T, N>{array.erased()};
}

/// A parallel loop over a box. Each point runs on the device that owns it in the layout.
template <std::size_t N>
class Loop {
 public:
  /// Throws `InvalidArgument`, when it runs, if the box reaches beyond the layout's.
  Loop(const Layout<N>& layout, const Box<N>& box) : options_{layout.erased(), detail::padded(box)} {}
  explicit Loop(const Layout<N>& layout) : Loop(layout, layout.box()) {}

  /// Lets points depend on each other along the axes that get an order. In the arrays that it writes, a point then sees
  /// the new values behind it and the old ones ahead, as far as their shadows are wide. It must not read an element
  /// that is behind on one axis and ahead on another, or off on an axis without order. The loop renews those shadows
  /// itself. Beyond a periodic end, values are always old.
  [[nodiscard]] Loop across(const std::array<Order, N>& orders) const {
    return with(&detail::LoopOptions::orders, detail::padded(orders));
  }

  /// Only the points whose last index, less the one before it, is at least `begin` and below `end`: a triangle or a
  /// band.
  [[nodiscard]] Loop band(Index begin, Index end) const {
    static_assert(N > 1);
    constexpr Index limit = detail::Band::unbounded;
    return with(&detail::LoopOptions::band, detail::Band{std::clamp(begin, -limit, limit), std::clamp(end, -limit, limit)});
  }

  /// A team divides the first `axes` axes as one; 0 leaves the loop to one thread. By default, a loop tries each number
  /// in its first runs, and keeps the fastest.
  [[nodiscard]] Loop collapse(unsigned axes) const { return with(&detail::LoopOptions::collapse, axes); }

  /// Runs only on this kind of device. The parts of other devices, remote ones too, are copied to one and back.
  [[nodiscard]] Loop only_on(DeviceKind kind) const { return with(&detail::LoopOptions::target, kind); }

  /// Also runs the loop serially on the host, as `YOKE_GRID_CHECK=1` does for all loops. Throws `TaskFailed` with the
  /// first element that differs, or that the body's device does not hold.
  [[nodiscard]] Loop checked() const { return with(&detail::LoopOptions::checked, true); }

  /// Calls `body(indices..., given...)` for each point, where each of `arguments` is a `read`, a `write` or a
  /// reduction. A plain lambda runs only on this process's cores; see `YOKE_BODY`.
  ///
  /// Without reductions it may return before the loop has run, so the body must not capture by reference. Like any
  /// vectorised loop, it ends the process if the body throws.
  template <class Body, class... Arguments>
  void run(const Body& body, const Arguments&... arguments) const {
    static_assert((location_fits<Arguments>() && ...), "a location needs as many indices as the loop has axes");
    run_with(std::index_sequence_for<Arguments...>(), body, arguments...);
  }

 private:
  template <class Argument>
  static constexpr bool location_fits() {
    if constexpr (requires { Argument::located_axes; })
      return Argument::located_axes == 0 || Argument::located_axes == N;
    return true;
  }

  template <class Option, class Value>
  Loop with(Option detail::LoopOptions::*option, const Value& value) const {
    Loop changed = *this;
    changed.options_.*option = value;
    return changed;
  }

  template <std::size_t... Position, class Body, class... Arguments>
  void run_with(std::index_sequence<Position...> /*positions*/, const Body& body, const Arguments&... arguments) const {
    run_slots<Body, detail::Slot<Position, Arguments>...>(body, arguments...);
  }

  template <class Body, class... Slots, class... Arguments>
  void run_slots(const Body& body, const Arguments&... arguments) const {
    detail::ReductionRecord<Slots...> record{};
    detail::run(options_, detail::program_of<detail::LastAxes<N>, Slots...>(body, arguments...),
                reinterpret_cast<std::byte*>(&record));
    (Slots::finish(arguments, options_.box, record.template of<Slots>().data()), ...);
  }

  detail::LoopOptions options_;
};

}  // namespace yoke::grid
