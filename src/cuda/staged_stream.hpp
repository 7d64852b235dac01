#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <span>

#include "cuda/unique_handle.hpp"

namespace yoke::cuda {

/// Owns a CUDA event. A thread that waits for it sleeps instead of spinning.
class CudaEvent {
 public:
  CudaEvent();

  void record(cudaStream_t stream) const;
  /// Waits for the event. Returns at once if it was never recorded.
  void wait() const;
  /// Makes later work on `stream` wait for the event, without blocking the host.
  void hold_up(cudaStream_t stream) const;
  /// Returns the GPU's time between two events, both of which must have completed.
  std::chrono::nanoseconds since(const CudaEvent& earlier) const;

 private:
  UniqueHandle<cudaEvent_t, cudaEventDestroy> event_;
};

/// A CUDA stream, with a staging area of pinned memory for its copies. Only one thread may use it at a time.
///
/// Given pageable memory, the driver would stage a copy itself and spin meanwhile. The staging area is double-buffered:
/// the host fills or empties one half while the other is being transferred.
class StagedStream {
 public:
  static constexpr std::size_t half_bytes = std::size_t{1} << 20;
  static constexpr std::size_t pinned_bytes = 2 * half_bytes;

  explicit StagedStream(std::byte* pinned);

  cudaStream_t stream() const { return stream_.get(); }

  /// Copies to the GPU. The bytes may still be in transit on return, but the caller may reuse `host`.
  void write(std::span<const std::byte> host, std::byte* device);
  /// Copies from the GPU. Returns once the copy and all earlier work on the stream have completed.
  void read(const std::byte* device, std::span<std::byte> host);
  /// Copies within the GPU and waits for the copy. The ranges may overlap, as for `memmove`.
  void move(const std::byte* source, std::byte* destination, std::size_t bytes);
  /// Waits for all work on the stream.
  void wait();

 private:
  void enqueue_copy(std::byte* destination, const std::byte* source, std::size_t bytes, cudaMemcpyKind kind) const;
  std::byte* half(std::size_t index) const { return pinned_ + index % 2 * half_bytes; }

  UniqueHandle<cudaStream_t, cudaStreamDestroy> stream_;
  std::byte* pinned_;
  std::array<CudaEvent, 2> half_done_;
  CudaEvent idle_;
  // The position in the staging area for the next write.
  std::size_t current_half_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace yoke::cuda
