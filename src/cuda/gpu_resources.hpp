#pragma once

#include <atomic>
#include <set>
#include <string>
#include <vector>

#include "cuda/staged_stream.hpp"

namespace yoke::cuda {

/// The identity and size of one GPU.
struct Gpu {
  int number = 0;
  std::string model;
  unsigned multiprocessors = 0;
};

/// What one running task needs: a stream, a stop flag, and events to time it. Each of the scheduler's cores has a slot.
struct StreamSlot {
  StagedStream staged_stream;
  std::atomic<unsigned>* stop_flag;  ///< Lives in pinned memory, where device code can read it.
  CudaEvent began;
  CudaEvent kernel_began;
  CudaEvent kernel_ended;
};

/// Owns everything that a device holds on its GPU: the streams, their pinned memory and the memory pool. The
/// constructor makes that GPU the calling thread's current one.
class GpuResources {
 public:
  /// `wanted_bytes` caps the memory budget. With 0, the budget is as much as the GPU can spare.
  GpuResources(const Gpu& gpu, unsigned slots, std::size_t wanted_bytes);

  std::size_t budget_bytes() const { return budget_bytes_; }
  StreamSlot& slot(unsigned index) { return slots_[index]; }
  /// Returns the extra stream on which buffers are allocated, initialised and freed.
  StagedStream& service_stream() { return slots_.back().staged_stream; }

  /// Allocates from the pool, in stream order. Returns null if `bytes` is 0.
  std::byte* allocate(std::size_t bytes, const StagedStream& staged_stream) const;
  static void free(std::byte* memory, const StagedStream& staged_stream);
  /// Opens the pool of the GPU `own` to the GPU `peer`, if that can reach it.
  void allow_access(int own, int peer);

 private:
  std::set<int> peers_;
  UniqueHandle<void*, cudaFreeHost> pinned_;
  UniqueHandle<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  std::vector<StreamSlot> slots_;
  std::size_t budget_bytes_ = 0;
};

}  // namespace yoke::cuda
