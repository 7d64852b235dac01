#pragma once

// The interface for a kernel's `cuda` function. This header and `yoke/cuda_launch.hpp` need the CUDA toolkit.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "yoke/buffer.hpp"
#include "yoke/error.hpp"
#include "yoke/export.h"

namespace yoke::cuda {

/// Checks the status of the CUDA function named `call`. Throws `OutOfMemory` if an allocation failed, and `TaskFailed`
/// for any other error. If the error leaves the GPU unusable, the task's event reports `DeviceLost` instead.
inline void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  const std::string message = std::string(call) + " failed: " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw TaskFailed(message);
}

/// Points to a flag that becomes nonzero when the task is cancelled or its `cuda` function throws. The flag is in host
/// memory, which is slow to read from the GPU, so device code should poll it rarely.
using StopFlag = const volatile unsigned*;

/// Gives a kernel's `cuda` function its CUDA stream, scratch memory and transfers. It is valid only during that call,
/// in which the task's GPU is the thread's current device.
///
/// The function's arrays and result are in GPU memory; its values and tables are in host memory. It enqueues work on
/// `stream()` and may return at once: the task completes when that work does.
///
/// The stream does not record a launch that CUDA rejects. Launch through `yoke/cuda_launch.hpp`, or pass the result of
/// `cudaGetLastError` to `check` after each `<<<>>>`.
class YOKE_API Context {
 public:
  /// Returns the task's CUDA stream. No other task uses it meanwhile, and it does not synchronise with the default
  /// stream.
  virtual cudaStream_t stream() const = 0;
  /// Returns the number of streaming multiprocessors of the GPU.
  virtual unsigned multiprocessors() const = 0;

  /// Returns GPU memory of the plan's `scratch_bytes` plus one `scratch_bytes_per_thread`. It is uninitialised, and
  /// starts on a 256-byte boundary.
  virtual std::span<std::byte> scratch() const = 0;

  /// Throws `Cancelled` if the task has been cancelled.
  virtual void throw_if_cancelled() const = 0;
  /// Returns a flag that device code can poll to stop early. After launching such code, call `read` and then
  /// `throw_if_cancelled`, so that partial output is not reported as a success.
  virtual StopFlag stop_flag() const = 0;

  /// Enqueues a copy to the GPU. The caller may change `host` as soon as this returns.
  template <Plain T>
  void write(std::span<const T> host, T* device) {
    write_bytes(std::as_bytes(host), reinterpret_cast<std::byte*>(device));
  }

  /// Blocks until the work enqueued so far has completed, and copies from the GPU into `host`.
  template <Plain T>
  void read(const T* device, std::span<T> host) {
    read_bytes(reinterpret_cast<const std::byte*>(device), std::as_writable_bytes(host));
  }
  /// Like the overload above, but reads one value and returns it.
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
