#pragma once

// Helpers for `.cu` files and their headers. Device code that uses them to launch and to get shared memory needs no
// nvcc-only syntax, so a host compiler can build it too. That is how yoke's tests run it without a GPU.

#include <array>
#include <cstddef>
#include <type_traits>

#include "yoke/cuda.hpp"

namespace yoke::cuda {

/// A launch configuration: the blocks in the grid, the threads in each block, and each block's dynamic shared memory.
struct Shape {
  dim3 blocks{1};
  dim3 threads{1};
  std::size_t shared_bytes = 0;  ///< Up to 48 KiB.
};

}  // namespace yoke::cuda

#ifdef __CUDACC__

namespace yoke::cuda {

/// Returns the block's dynamic shared memory as an uninitialised `T`. The launch's `shared_bytes` must be at least
/// `sizeof(T)`.
template <class T>
__device__ T& shared_memory() {
  static_assert(alignof(T) <= 16);
  extern __shared__ uint4 words[];
  return *reinterpret_cast<T*>(words);
}

/// Returns the compute capability that the running code was compiled for, such as 86 for 8.6.
__device__ constexpr unsigned compute_capability() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__ / 10;
#else
  return 0;
#endif
}

/// Stores `value` with release ordering. A thread of any block that reads it with `load_acquire` also sees everything
/// that this thread wrote before.
__device__ inline void store_release(unsigned* flag, unsigned value) {
  asm volatile("st.release.gpu.u32 [%0], %1;" : : "l"(flag), "r"(value) : "memory");
}

/// Adds 1 to `*counter` atomically, with release ordering; see `store_release`.
__device__ inline void increment_release(unsigned* counter) {
  asm volatile("red.release.gpu.add.u32 [%0], 1;" : : "l"(counter) : "memory");
}

/// Loads `*flag` with acquire ordering; see `store_release`.
__device__ inline unsigned load_acquire(const unsigned* flag) {
  unsigned value;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  return value;
}

/// Enqueues `kernel` on `stream` and returns CUDA's status. Prefer `launch`, which checks the status.
template <class... Parameters>
cudaError_t enqueue_launch(cudaStream_t stream, const Shape& shape, void (*kernel)(Parameters...),
                           Parameters... arguments) {
  std::array<void*, sizeof...(Parameters)> addresses{&arguments...};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), shape.blocks, shape.threads, addresses.data(),
                          shape.shared_bytes, stream);
}

}  // namespace yoke::cuda

#else
#include "emulation/language.hpp"  // part of yoke's tests; other programs need nvcc
#endif

namespace yoke::cuda {

/// Enqueues a `__global__` function on the task's stream. Does nothing if the grid is empty. Throws as `check` does if
/// CUDA rejects the launch.
template <class... Parameters>
void launch(const Context& context, const Shape& shape, void (*kernel)(Parameters...),
            std::type_identity_t<Parameters>... arguments) {
  if (shape.blocks.x == 0 || shape.blocks.y == 0 || shape.blocks.z == 0) return;
  check(enqueue_launch(context.stream(), shape, kernel, arguments...), "cudaLaunchKernel");
}

}  // namespace yoke::cuda
