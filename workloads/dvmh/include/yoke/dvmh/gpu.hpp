#pragma once

// Launches the loop bodies that `yoke fc --cuda` writes. Only that code includes this header.

#include "yoke/dvmh/gpu_call.hpp"
#include "yoke/dvmh/intrinsics.hpp"
#include "yoke/grid/detail/gpu_handler.hpp"

namespace yoke::dvmh {

/// What a body knows of the iteration that it runs.
struct Iteration {
  std::array<Index, grid::max_axes> indices;  ///< The outermost first.
  std::byte* record;                          ///< The calling thread's own.
};

/// A reduction variable, of which each thread has its own in its record.
template <class T, std::size_t Rank>
struct Partial {
  __device__ decltype(auto) in(const Iteration& iteration) const {
    T* data = reinterpret_cast<T*>(iteration.record + offset);
    if constexpr (Rank == 0) {
      return *data;
    } else {
      return fortran::Array<T, Rank>{data, bounds};
    }
  }

  std::size_t offset;
  std::array<Index, 2 * Rank> bounds;
};

/// Takes the arguments of a call in turn, on the host.
class GpuArguments {
 public:
  explicit GpuArguments(const GpuCall& call) : call_(call), address_(call.arguments), bounds_(call.bounds) {}

  template <class T>
  T scalar() {
    return *static_cast<const T*>(*address_++);
  }
  template <class T, std::size_t Rank>
  fortran::Array<T, Rank> array() {
    return {static_cast<T*>(*address_++), bounds<Rank>()};
  }
  template <class T, std::size_t Rank>
  Partial<T, Rank> partial() {
    return {static_cast<std::size_t>(static_cast<std::byte*>(*address_++) - call_.loop.initial_record.data()),
            bounds<Rank>()};
  }

 private:
  template <std::size_t Rank>
  std::array<Index, 2 * Rank> bounds() {
    std::array<Index, 2 * Rank> own{};
    for (Index& bound : own) bound = *bounds_++;
    return own;
  }

  const GpuCall& call_;
  void* const* address_;
  const Index* bounds_;
};

/// Runs the body at a point of the grid, unless the loop's steps pass over it.
template <std::size_t Indices, bool Reduces, class Body>
__device__ void run_iteration(const Body& body, const GpuLoop& loop, const grid::detail::Point4& at,
                              std::byte* record) {
  Iteration iteration{.record = record};
  Index place = 0;
  for (std::size_t index = 0; index < Indices; ++index) {
    const auto& [axis, lowest, first, step, weight] = loop.indices[index];
    const Index value = iteration.indices[index] = lowest + (axis == 3   ? at[3]
                                                             : axis == 2 ? at[2]
                                                             : axis == 1 ? at[1]
                                                                         : at[0]);
    if (step != 1 && (value - first) % step != 0) return;
    place += weight * (value - first);
  }
  body(iteration);
  for (std::size_t slot = 0; Reduces && slot < loop.slot_count; ++slot)
    loop.slots[slot].collect(record, loop.initial_record.data(), place);
}

template <std::size_t Indices, bool Reduces, class Body>
__global__ void __launch_bounds__(grid::detail::block_threads, 1)
    fortran_loop_kernel(Body body, grid::detail::Wavefronts fronts, GpuLoop loop, std::byte* records) {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  std::byte* record = nullptr;
  if constexpr (Reduces) {
    record = &cuda::shared_memory<std::byte>() + thread * loop.record_bytes;
    std::memcpy(record, loop.initial_record.data(), loop.record_bytes);
  }
  grid::detail::for_own_points(
      fronts, [&](const grid::detail::Point4& at) { run_iteration<Indices, Reduces>(body, loop, at, record); });
  if constexpr (Reduces) {
    const auto merge = [&](std::byte* into, const std::byte* from) {
      merge_records(loop.slots.data(), loop.slot_count, loop.record_bytes, into, from);
    };
    for (unsigned half = grid::detail::block_threads / 2; half > 0; half /= 2) {
      __syncthreads();
      if (thread < half) merge(record, record + half * loop.record_bytes);
    }
    if (thread == 0)
      merge(records + ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * loop.record_bytes, record);
  }
}

/// Launches a body for the call's chunk, and returns how many records it fills.
template <std::size_t Indices, bool Reduces, class Body>
std::size_t launch(const GpuCall& call, const Body& body) {
  const grid::detail::Wavefronts all(call.chunk);
  cuda::Shape shape = grid::detail::shape_for(all.lines, Reduces);
  shape.shared_bytes = grid::detail::block_threads * call.loop.record_bytes;
  grid::detail::for_each_launch(call.context, shape, all,
                                [&](const cuda::Shape& own_shape, const grid::detail::Wavefronts& fronts) {
                                  cuda::launch(call.context, own_shape, fortran_loop_kernel<Indices, Reduces, Body>,
                                               body, fronts, call.loop, call.records);
                                });
  return std::size_t{shape.blocks.x} * shape.blocks.y * shape.blocks.z;
}

}  // namespace yoke::dvmh
