#pragma once

// What a kernel's `cuda` function gets. This header needs the CUDA toolkit; no other does but `yoke/cuda_launch.hpp`.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "yoke/buffer.hpp"
#include "yoke/error.hpp"
#include "yoke/export.h"

namespace yoke::cuda {

/// Throws `OutOfMemory` or `TaskFailed` unless a call has succeeded. If the error proves fatal to the GPU, the task
/// ends with `DeviceLost` instead.
inline void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  const std::string message = std::string(call) + " failed: " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw TaskFailed(message);
}

/// Becomes nonzero once the task has been cancelled, or its function has thrown. It lies in the host's memory, so
/// device code should read it only now and then.
using StopFlag = const volatile unsigned*;

/// One running task's part of a GPU, which is the thread's current device.
///
/// The function's arrays and its result lie on the GPU, and its values and tables on the host. It enqueues work on
/// `stream()` and may return at once: the task ends when that work has. A launch that CUDA refuses leaves no mark on
/// the stream, so use `yoke/cuda_launch.hpp`, or `check` what `cudaGetLastError` returns after `<<<>>>`.
class YOKE_API Context {
 public:
  /// The task has it alone. It does not synchronise with the default stream.
  virtual cudaStream_t stream() const = 0;
  virtual unsigned multiprocessors() const = 0;

  /// The plan's `scratch_bytes` and one `scratch_bytes_per_thread`: uninitialised, and on a 256-byte boundary.
  virtual std::span<std::byte> scratch() const = 0;

  /// Throws `Cancelled` once the task's event has been cancelled.
  virtual void throw_if_cancelled() const = 0;
  /// Device code that leaves early because of it must be followed by a `read` and then `throw_if_cancelled`.
  virtual StopFlag stop_flag() const = 0;

  /// Enqueues a copy to the GPU. The caller may change `host` as soon as this returns.
  template <Plain T>
  void write(std::span<const T> host, T* device) {
    write_bytes(std::as_bytes(host), reinterpret_cast<std::byte*>(device));
  }

  /// Sleeps until the work enqueued so far has ended, and copies from the GPU.
  template <Plain T>
  void read(const T* device, std::span<T> host) {
    read_bytes(reinterpret_cast<const std::byte*>(device), std::as_writable_bytes(host));
  }
  template <Plain T>
  T read(const T* device) {
    T value{};
    read(device, std::span(&value, 1));
    return value;
  }

  /// Enqueues the zeroing of `count` elements.
  template <Plain T>
  void zero(T* device, std::size_t count) const {
    if (count > 0) check(cudaMemsetAsync(device, 0, count * sizeof(T), stream()), "cudaMemsetAsync");
  }

 protected:
  ~Context() = default;

 private:
  virtual void write_bytes(std::span<const std::byte> host, std::byte* device) = 0;
  virtual void read_bytes(const std::byte* device, std::span<std::byte> host) = 0;
};

}  // namespace yoke::cuda
