#pragma once

#include <memory>
#include <utility>

#include "yoke/grid/array.hpp"
#include "yoke/grid/detail/cpu_handlers.hpp"

/// Defines a loop body for both CPUs and GPUs. Write it as a lambda without the capture list; it captures by value:
///
///     YOKE_BODY((auto i, auto x, auto y) { y(i) += scale * x(i); })
///
/// The body has GPU code if nvcc compiles the file. The macro then makes two lambdas from the same text, because the
/// host calls a `__host__ __device__` lambda through a pointer, which would prevent vectorisation.
#if defined(__CUDACC__) || defined(YOKE_EMULATED_CUDA)
#include "yoke/grid/detail/gpu_handler.hpp"
#define YOKE_BODY(...) ::yoke::grid::detail::make_bodies([=] __VA_ARGS__, [=] __device__ __VA_ARGS__)

namespace yoke::grid::detail {

/// The host and the device lambda of one `YOKE_BODY`. Calling it calls the host's.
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

/// Instantiates the handlers of a body, and packs them with its arguments into the untyped form that the library runs.
template <class Indexing, class... Slots, class Body, class... Arguments>
LoopProgram program_of(const Body& body, const Arguments&... arguments) {
  using Cpu = CpuHandlers<Indexing, Body, Slots...>;
  using Record = ReductionRecord<Slots...>;
  LoopHandlers handlers{Cpu::vectorised(), Cpu::point_by_point, nullptr, Record::has_accumulators ? sizeof(Record) : 0,
                        Record::merge};
  if constexpr (requires { body.on_gpu; }) handlers.gpu = Body::template gpu_handler<Indexing, Slots...>();
  return {handlers, std::make_shared<const Body>(body), {Slots::use(arguments)...}};
}

}  // namespace detail

/// Passes an array to a loop for reading. The body receives a `View<const T, N>`.
template <class T, std::size_t N>
auto read(const Array<T, N>& array) {
  return detail::ArrayUse<const T, N>{array.erased()};
}

/// Passes an array to a loop for writing. The body receives a `View<T, N>`. It may also read through that view, but
/// must write only elements that are aligned with its own point, and so owned by the same device.
template <class T, std::size_t N>
auto write(const Array<T, N>& array) {
  return detail::ArrayUse<T, N>{array.erased()};
}

/// A parallel loop over a box. Each point runs on the device that owns it in the layout.
///
/// The functions that set an option return a changed copy, so calls can be chained. A loop may be run many times.
template <std::size_t N>
class Loop {
 public:
  /// Makes a loop over `box`. If that extends beyond the layout, `run` throws `InvalidArgument`.
  Loop(const Layout<N>& layout, const Box<N>& box) : options_{layout.erased(), detail::padded(box)} {}
  /// Makes a loop over all points of the layout.
  explicit Loop(const Layout<N>& layout) : Loop(layout, layout.box()) {}

  /// Declares dependences between points along the axes that are given an order, as in a Gauss-Seidel sweep.
  ///
  /// In the arrays that the loop writes, a point then sees the new values behind it and the old values ahead of it, up
  /// to the width of their shadows. The loop renews those shadows itself. Values beyond a periodic end are always old.
  ///
  /// A point must not read an element that is behind it on one axis and ahead of it on another, or one that is offset
  /// along an axis with `Order::any`.
  [[nodiscard]] Loop across(const std::array<Order, N>& orders) const {
    return with(&detail::LoopOptions::orders, detail::padded(orders));
  }

  /// Restricts the loop to a triangle or a diagonal band: the points with `begin <= j - i < end`, where `i` and `j` are
  /// the last two indices.
  [[nodiscard]] Loop band(Index begin, Index end) const {
    static_assert(N > 1);
    constexpr Index limit = detail::Band::unbounded;
    return with(&detail::LoopOptions::band,
                detail::Band{std::clamp(begin, -limit, limit), std::clamp(end, -limit, limit)});
  }

  /// Has a CPU's threads divide the first `axes` axes as one range, like OpenMP's `collapse`; 0 means a single thread.
  /// By default, a loop times its first runs with each number and keeps the fastest.
  [[nodiscard]] Loop collapse(unsigned axes) const { return with(&detail::LoopOptions::collapse, axes); }

  /// Runs the whole loop on this kind of device. The array parts of any other device, including a remote one, are
  /// copied to a device of this kind, and copied back if the loop writes them.
  [[nodiscard]] Loop only_on(DeviceKind kind) const { return with(&detail::LoopOptions::target, kind); }

  /// Checks the loop against a serial run on the host, as `YOKE_GRID_CHECK=1` does for all loops. `run` then throws
  /// `TaskFailed` for the first element that differs, or that the body accesses although its device does not hold it.
  [[nodiscard]] Loop checked() const { return with(&detail::LoopOptions::checked, true); }

  /// Calls `body` for each point, with the point's indices and then one parameter for each of `arguments`.
  ///
  /// Each argument is a `read`, a `write` or a reduction. A plain lambda runs only on this process's CPU devices; use
  /// `YOKE_BODY` for GPUs. Throws `InvalidArgument` if an array is not aligned with the loop, or if the body cannot run
  /// on one of the devices.
  ///
  /// A loop without reductions may return before it has run, so the body must not capture by reference. The body must
  /// not throw either: as in any vectorised loop, that terminates the process.
  template <class Body, class... Arguments>
  void run(const Body& body, const Arguments&... arguments) const {
    static_assert((location_fits<Arguments>() && ...), "a location needs as many indices as the loop has axes");
    run_with(std::index_sequence_for<Arguments...>(), body, arguments...);
  }

 private:
  friend class LoopChain;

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
