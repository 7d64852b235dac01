#pragma once

// Device functions that all CUDA alignment kernels use to take work, read residues and notice cancellation.

#include "kernels/cuda/descriptors.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::align::kernels::gpu {

inline constexpr unsigned all_lanes = ~0U;
inline constexpr unsigned long long no_ticket = 1ULL << 62;

/// Returns whether the task is cancelled, and if so stops all further work from being handed out. One thread calls it.
__device__ inline bool notice_cancellation(const KernelParams& params) {
  if (*params.stop_flag == 0) return false;
  atomicMax(&params.status->halted, 1U);
  atomicMax(&params.status->tickets, no_ticket);
  return true;
}

/// The same check for a whole warp. All lanes must call it, and all get the same answer.
__device__ inline bool warp_notices_cancellation(const KernelParams& params) {
  const bool cancelled = threadIdx.x % warp_lanes == 0 && notice_cancellation(params);
  return __shfl_sync(all_lanes, static_cast<int>(cancelled), 0) != 0;
}

/// Returns the number of the next work item. One thread calls it. Items are taken in order, so every earlier item is
/// already running or complete.
__device__ inline unsigned long long take_ticket(const KernelParams& params) {
  const unsigned long long ticket = atomicAdd(&params.status->tickets, 1ULL);
  if (ticket % 64 == 63) notice_cancellation(params);
  return ticket;
}

/// Reads a residue code. Codes index tables and may come from any client, so an invalid one is reported in the task's
/// status and read as padding.
__device__ inline unsigned code_at(const KernelParams& params, const Code* codes, unsigned index) {
  const unsigned code = codes[index];
  if (code < code_count) return code;
  atomicMax(&params.status->bad_code, code);
  return gpu_pad_code;
}

/// Copies the score table to shared memory. All threads of the block must call it.
__device__ inline void load_table(const KernelParams& params, ScoreTable& table) {
  for (unsigned i = threadIdx.x; i < table.size(); i += blockDim.x) table[i] = (*params.table)[i];
  __syncthreads();
}

}  // namespace yoke::align::kernels::gpu
