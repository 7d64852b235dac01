#pragma once

// Lets one launch do the work of many that would have to run one after another. This header is for `.cu` files.

#include "yoke/cuda_launch.hpp"

namespace yoke::cuda {

/// The state of a `PhaseQueue` in GPU memory. It must be zero before each launch.
struct PhaseCounters {
  unsigned taken;
  unsigned completed;
};

/// Deals out the tiles of consecutive phases to the blocks of a launch. A phase begins when the previous one is
/// complete, and sees what that wrote.
///
///     for (PhaseQueue queue(counters, phases, tiles, shared_word); queue.next();) work(queue.phase(), queue.tile());
///
/// Blocks draw tiles in order from a counter, and wait only for tiles that running blocks hold. Unlike a barrier over
/// the grid, this cannot stall when other kernels leave too little room for all blocks.
class PhaseQueue {
 public:
  /// Each phase has `tiles` tiles, and all together must be fewer than 2³¹. `shared_word` is in shared memory.
  __device__ PhaseQueue(PhaseCounters* counters, unsigned phases, unsigned tiles, unsigned& shared_word)
      : counters_(counters), tiles_(tiles), end_(phases * tiles), ticket_(end_), shared_word_(shared_word) {}

  /// Completes the block's tile, and waits for its next one. Returns false if none is left. All threads must call it.
  __device__ bool next() {
    __syncthreads();
    if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0) {
      if (ticket_ < end_) increment_release(&counters_->completed);
      const unsigned drawn = shared_word_ = atomicAdd(&counters_->taken, 1U);
      while (drawn < end_ && load_acquire(&counters_->completed) < drawn - drawn % tiles_) __nanosleep(40);
    }
    __syncthreads();
    ticket_ = shared_word_;
    return ticket_ < end_;
  }

  __device__ unsigned phase() const { return ticket_ / tiles_; }
  __device__ unsigned tile() const { return ticket_ % tiles_; }

 private:
  PhaseCounters* counters_;
  unsigned tiles_;
  unsigned end_;
  unsigned ticket_;
  unsigned& shared_word_;
};

}  // namespace yoke::cuda
