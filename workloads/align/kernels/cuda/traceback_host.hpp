#pragma once

// The host side of `trace_pairs` on a GPU. A sweep saves some rows and columns as checkpoints, and the traceback
// recomputes the tiles between them that the path crosses.

#include "kernels/cuda/sequences.hpp"
#include "kernels/cuda/task_context.hpp"

namespace yoke::align::kernels::gpu {

ScratchNeed scratch_for_traces(const Rules& rules, const TaskSequences& sequences);
void compute_traces(const TaskContext& task, const TaskSequences& sequences, Result<std::uint32_t> result);

}  // namespace yoke::align::kernels::gpu
