#pragma once

// The host side of `score_all`, `score_pairs` and `score_matrix` on a GPU. Scores come from the packed 16-bit kernel if
// pairs are small or numerous, and otherwise from the wavefront kernel.

#include "kernels/cuda/sequences.hpp"
#include "kernels/cuda/task_context.hpp"

namespace yoke::align::kernels::gpu {

ScratchNeed scratch_for_all_scores(const Rules& rules, const TaskSequences& sequences);
void compute_all_scores(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result);
void compute_all_bounds(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result);

ScratchNeed scratch_for_pair_scores(const Rules& rules, const TaskSequences& sequences);
void compute_pair_scores(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result);

ScratchNeed scratch_for_matrix(const Rules& rules, const TaskSequences& sequences);
void compute_matrix(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result);

}  // namespace yoke::align::kernels::gpu
