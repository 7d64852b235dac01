#pragma once

// Defines the CUDA built-ins that yoke's kernels use, so that a host compiler can build them. `yoke/cuda_launch.hpp`
// includes this header.
//
// All threads run interleaved on one core, so memory is always consistent and a missing fence goes unnoticed. Warp
// functions accept only the full mask.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

namespace yoke::emulation {

/// A kernel launch. `body` calls the kernel with its arguments, and runs once for each CUDA thread.
struct Launch {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
  std::function<void()> body;
};

cudaError_t enqueue(cudaStream_t stream, Launch launch);

// Only a running CUDA thread may call the functions below.

void sync_block();
/// Waits for the whole warp, and returns the `value` of each lane. The array is valid until the next warp barrier.
const std::uint64_t* sync_warp(unsigned mask, std::uint64_t value);
unsigned lane();
/// Lets other warps run.
void yield_warp();
void* shared_bytes(std::size_t needed);
[[noreturn]] void trap(const char* cause);

template <class T>
T shuffle(unsigned mask, T value, unsigned source_lane) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  std::memcpy(&value, sync_warp(mask, bits) + source_lane, sizeof(T));
  return value;
}

/// Stores `replacement` and returns the old value. It then yields, so that other warps can interleave at atomics.
template <class T>
T atomically(T* address, T replacement) {
  const T before = std::exchange(*address, replacement);
  yield_warp();
  return before;
}

/// Applies `operation` separately to the low and the high 16 bits, as unsigned numbers that wrap around.
template <class Operation>
unsigned on_halves(unsigned a, unsigned b, Operation operation) {
  const auto half = [&](unsigned shift) { return operation(a >> shift & 0xFFFF, b >> shift & 0xFFFF) & 0xFFFF; };
  return half(0) | half(16) << 16;
}

/// Returns the value of a half-precision float, or rather a number that is ordered as that value is.
inline double order_of_half(unsigned bits) {
  const double magnitude = (bits & 0x7FFF) > 0x7C00 ? std::nan("") : bits & 0x7FFF;
  return bits < 0x8000 ? magnitude : -magnitude;
}
/// PTX's `set.gt.u32.f16x2`.
inline unsigned greater_of_half2(unsigned a, unsigned b) {
  return on_halves(a, b, [](unsigned x, unsigned y) { return order_of_half(x) > order_of_half(y) ? ~0U : 0; });
}
/// PTX's `max.f16x2`, which prefers a number to a NaN.
inline unsigned max_of_half2(unsigned a, unsigned b) {
  return on_halves(a, b, [](unsigned x, unsigned y) {
    return order_of_half(x) > order_of_half(y) || std::isnan(order_of_half(y)) ? x : y;
  });
}

/// The compute capability of the GPU whose kernel is running.
extern unsigned running_capability;

}  // namespace yoke::emulation

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's

#define __launch_bounds__(...)
#define __CUDA_ARCH_LIST__ 750, 800, 900

extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;

inline void __syncthreads() { yoke::emulation::sync_block(); }
inline void __syncwarp(unsigned mask = ~0U) { yoke::emulation::sync_warp(mask, 0); }
inline void __nanosleep(unsigned /*nanoseconds*/) { yoke::emulation::yield_warp(); }
[[noreturn]] inline void __trap() { yoke::emulation::trap("it trapped"); }

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned source, unsigned width = 32) {
  return yoke::emulation::shuffle(mask, value, yoke::emulation::lane() / width * width + source % width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, unsigned width = 32) {
  const unsigned lane = yoke::emulation::lane();
  return yoke::emulation::shuffle(mask, value, lane % width < distance ? lane : lane - distance);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, unsigned width = 32) {
  const unsigned lane = yoke::emulation::lane();
  return yoke::emulation::shuffle(mask, value, lane % width + distance < width ? lane + distance : lane);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned flipped, unsigned width = 32) {
  const unsigned lane = yoke::emulation::lane();
  return yoke::emulation::shuffle(mask, value, (lane ^ flipped) / width > lane / width ? lane : lane ^ flipped);
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return yoke::emulation::atomically<T>(address, *address + value);
}
template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return yoke::emulation::atomically<T>(address, std::max(*address, value));
}

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T max(T a, T b) {
  return a < b ? b : a;
}

// On a real GPU, these have errors of up to two ulp.
inline double rsqrt(double square) { return 1 / std::sqrt(square); }
inline float rsqrtf(float square) { return 1 / std::sqrt(square); }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned picked = 0;
  for (unsigned byte = 0; byte < 4; ++byte) picked |= (bytes >> 8 * (selectors >> 4 * byte & 7) & 0xFFU) << 8 * byte;
  return picked;
}

inline unsigned __vadd2(unsigned a, unsigned b) { return yoke::emulation::on_halves(a, b, std::plus()); }
inline unsigned __vmaxu2(unsigned a, unsigned b) { return yoke::emulation::on_halves(a, b, max<unsigned>); }
inline unsigned __viaddmax_u16x2(unsigned a, unsigned b, unsigned c) { return __vmaxu2(__vadd2(a, b), c); }
inline unsigned __vimax3_u16x2(unsigned a, unsigned b, unsigned c) { return __vmaxu2(__vmaxu2(a, b), c); }
inline int __viaddmax_s32(int a, int b, int c) { return max(a + b, c); }
inline int __vimax3_s32(int a, int b, int c) { return max(max(a, b), c); }

// NOLINTEND(readability-identifier-naming)

namespace yoke::cuda {

template <class T>
T& shared_memory() {
  return *static_cast<T*>(emulation::shared_bytes(sizeof(T)));
}

inline void store_release(unsigned* flag, unsigned value) { emulation::atomically(flag, value); }
inline void increment_release(unsigned* counter) { atomicAdd(counter, 1); }
inline unsigned compute_capability() { return emulation::running_capability; }
inline unsigned load_acquire(const unsigned* flag) { return *flag; }

template <class Shape, class... Parameters>
cudaError_t enqueue_launch(cudaStream_t stream, const Shape& shape, void (*kernel)(Parameters...),
                           Parameters... arguments) {
  return emulation::enqueue(stream, {shape.blocks, shape.threads, shape.shared_bytes, [=] { kernel(arguments...); }});
}

}  // namespace yoke::cuda
