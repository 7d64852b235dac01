#pragma once

// The host side of the CUDA wavefront kernel: how much memory it needs, and how it is launched.

#include "kernels/cuda/task_context.hpp"
#include "kernels/cuda/wavefront_work.hpp"

namespace yoke::align::kernels::gpu {

/// Returns the region for a pair's whole matrix, in which a sweep finds the best end.
SweepRegion region_of(const Rules& rules, const Pair& pair);

/// Returns the scratch memory that a sweep needs for one window of this size.
std::size_t sweep_bytes(unsigned rows, unsigned columns, CheckpointSpacing spacing = {});
inline std::size_t sweep_bytes(const SweepRegion& region) {
  return sweep_bytes(region.window.rows, region.window.columns, region.spacing);
}
/// Returns an upper bound on `sweep_bytes` for windows up to this size that are cut into at most `parts` x `parts`.
std::size_t sweep_bytes_in_parts(unsigned rows, unsigned columns, unsigned parts);

/// Allocates the regions' buffers from `arena`, and enqueues one launch for all. Returns the regions' copy on the GPU.
const SweepRegion* sweep_regions(const TaskContext& task, std::span<SweepRegion> regions, const SweepOutputs& outputs,
                                 Arena& arena);

}  // namespace yoke::align::kernels::gpu
