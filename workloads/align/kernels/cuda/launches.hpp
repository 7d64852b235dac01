#pragma once

// Each function enqueues one CUDA kernel. `launch_packed` and `launch_wavefront` need `TaskStatus::tickets` to be 0.

#include "kernels/cuda/packed_work.hpp"
#include "kernels/cuda/wavefront_work.hpp"

namespace yoke::align::kernels::gpu {

// These score pairs in 16 bits.
void launch_packed(const cuda::Context& context, const KernelParams& params, const PairList& pairs,
                   const PackedLaunch& launch);
void launch_packed(const cuda::Context& context, const KernelParams& params, const SearchWork& search,
                   const PackedLaunch& launch);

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
