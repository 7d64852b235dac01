#pragma once

// What the run-time library of `yoke fc` passes to a loop's handler for GPUs.

#include <array>

#include "yoke/dvmh/reductions.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::dvmh {

/// Every thread has a record in shared memory, which sets this limit.
inline constexpr std::size_t max_gpu_record_bytes = 384;
inline constexpr std::size_t max_gpu_reductions = 12;

/// Says how one of a loop's indices follows from a point of the grid.
struct GpuIndex {
  std::size_t axis;
  Index lowest;  ///< The index at point 0.
  Index first;   ///< The loop visits the indices that differ from this one by multiples of `step`.
  Index step;
  Index weight;  ///< How far the place in the serial order moves when the index grows by one.
};

/// The part of a call that goes to the GPU.
struct GpuLoop {
  std::array<GpuIndex, grid::max_axes> indices;
  std::size_t index_count;
  std::array<ReductionSlot, max_gpu_reductions> slots;
  std::size_t slot_count;
  std::size_t record_bytes;
  alignas(16) std::array<std::byte, max_gpu_record_bytes> initial_record;
};

struct GpuCall {
  cuda::Context& context;
  const grid::detail::LoopChunk& chunk;
  /// The handler's arguments: the GPU's address of an array, the host's of a scalar, or a reduction's place in
  /// the initial record.
  void* const* arguments;
  const Index* bounds;  ///< The lower and upper bound of each dimension of each array in turn.
  const GpuLoop& loop;
  std::byte* records;
};

/// Launches a chunk of a loop, and returns how many records it fills.
using GpuHandler = std::size_t (*)(const GpuCall& call);

}  // namespace yoke::dvmh
