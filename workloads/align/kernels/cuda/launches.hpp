#pragma once

// Each function enqueues one CUDA kernel. `launch_packed` and `launch_wavefront` need `TaskStatus::tickets` to be 0.

#include "kernels/cuda/packed_work.hpp"
#include "kernels/cuda/wavefront_work.hpp"

namespace yoke::align::kernels::gpu {

/// Scores pairs in 16 bits. `Work` is `PairList` or `SearchWork`. Each lane holds `4 * quads` rows.
template <class Work>
void launch_packed(const cuda::Context& context, const KernelParams& params, unsigned quads, const Work& work,
                   const PassRows& pass_rows, std::int32_t* scores);

/// Computes the listed strips of `regions`, with about `warps` warps.
void launch_wavefront(const cuda::Context& context, const KernelParams& params, const SweepRegion* regions,
                      std::span<const StripId> strips, std::size_t warps, const SweepOutputs& outputs);

/// Traces each path back through the region of the same index.
void launch_traceback(const cuda::Context& context, const KernelParams& params, const SweepRegion* regions,
                      std::span<PathState> paths);

/// Completes each path's alignment, and appends it to `words` in packed form.
void launch_packing(const cuda::Context& context, const KernelParams& params, std::span<const PathState> paths,
                    std::uint32_t* words);

}  // namespace yoke::align::kernels::gpu
