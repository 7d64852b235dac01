#include "cuda/staged_stream.hpp"

#include <algorithm>
#include <cstring>

#include "yoke/cuda.hpp"

namespace yoke::cuda {

CudaEvent::CudaEvent() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync), "cudaEventCreateWithFlags");
  event_.reset(event);
}

void CudaEvent::record(cudaStream_t stream) const { check(cudaEventRecord(event_.get(), stream), "cudaEventRecord"); }

void CudaEvent::wait() const { check(cudaEventSynchronize(event_.get()), "cudaEventSynchronize"); }

void CudaEvent::hold_up(cudaStream_t stream) const {
  check(cudaStreamWaitEvent(stream, event_.get(), 0), "cudaStreamWaitEvent");
}

std::chrono::nanoseconds CudaEvent::since(const CudaEvent& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.event_.get(), event_.get()), "cudaEventElapsedTime");
  return std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double, std::milli>(milliseconds));
}

StagedStream::StagedStream(std::byte* pinned) : pinned_(pinned) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  stream_.reset(stream);
}

void StagedStream::enqueue_copy(std::byte* destination, const std::byte* source, std::size_t bytes,
                                cudaMemcpyKind kind) const {
  check(cudaMemcpyAsync(destination, source, bytes, kind, stream()), "cudaMemcpyAsync");
}

void StagedStream::write(std::span<const std::byte> host, std::byte* device) {
  while (!host.empty()) {
    if (used_bytes_ == half_bytes) {
      half_done_[current_half_].record(stream());
      half_done_[1 - current_half_].wait();
      current_half_ = 1 - current_half_;
      used_bytes_ = 0;
    }
    const std::size_t bytes = std::min(host.size(), half_bytes - used_bytes_);
    std::byte* staged = half(current_half_) + used_bytes_;
    std::memcpy(staged, host.data(), bytes);
    enqueue_copy(device, staged, bytes, cudaMemcpyHostToDevice);
    constexpr std::size_t boundary = 256;
    used_bytes_ += (bytes + boundary - 1) / boundary * boundary;
    device += bytes;
    host = host.subspan(bytes);
  }
}

// Earlier writes may still be reading the staging area. That is safe, because the stream orders these copies after
// them.
void StagedStream::read(const std::byte* device, std::span<std::byte> host) {
  if (host.empty()) return wait();
  const std::size_t pieces = (host.size() - 1) / half_bytes + 1;
  const auto size_of = [&](std::size_t piece) { return std::min(half_bytes, host.size() - piece * half_bytes); };
  const auto fetch = [&](std::size_t piece) {
    enqueue_copy(half(piece), device + piece * half_bytes, size_of(piece), cudaMemcpyDeviceToHost);
    half_done_[piece % 2].record(stream());
  };
  fetch(0);
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    if (piece + 1 < pieces) fetch(piece + 1);
    half_done_[piece % 2].wait();
    std::memcpy(&host[piece * half_bytes], half(piece), size_of(piece));
  }
  used_bytes_ = 0;
}

void StagedStream::move(const std::byte* source, std::byte* destination, std::size_t bytes) {
  if (source + bytes <= destination || destination + bytes <= source) {
    if (bytes > 0) enqueue_copy(destination, source, bytes, cudaMemcpyDeviceToDevice);
    return wait();
  }
  // CUDA cannot copy between overlapping ranges, and the budget has no memory for a temporary on the GPU. So the bytes
  // go through the staging area.
  for (std::size_t moved = 0; moved < bytes;) {
    const std::size_t piece = std::min(pinned_bytes, bytes - moved);
    const std::size_t offset = destination < source ? moved : bytes - moved - piece;
    enqueue_copy(pinned_, source + offset, piece, cudaMemcpyDeviceToHost);
    enqueue_copy(destination + offset, pinned_, piece, cudaMemcpyHostToDevice);
    moved += piece;
  }
  wait();
}

void StagedStream::wait() {
  idle_.record(stream());
  idle_.wait();
  used_bytes_ = 0;
}

}  // namespace yoke::cuda
