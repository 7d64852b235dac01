#pragma once

// The device code of the test kernels. `launches.cu` launches it.

#include "cuda/launches.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::testing::device_code {

template <class Body>
__device__ void for_each_index(std::size_t count, const Body& body) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) body(i);
}

__global__ void increment(int* values, std::size_t count) {
  for_each_index(count, [&](std::size_t i) { ++values[i]; });
}

__global__ void fill(int value, int* target, std::size_t count) {
  for_each_index(count, [&](std::size_t i) { target[i] = value; });
}

__global__ void add(const int* x, int* y, std::size_t count) {
  for_each_index(count, [&](std::size_t i) { y[i] += x[i]; });
}

__global__ void gather(const std::uint32_t* indices, const int* source, int* result, std::size_t count) {
  for_each_index(count, [&](std::size_t i) { result[i] = source[indices[i]]; });
}

/// Must run as a single block, because the arrays may overlap.
__global__ void stir(int salt, const int* source, std::size_t source_count, int* target, std::size_t target_count) {
  auto digest = static_cast<unsigned>(salt);
  for (std::size_t i = 0; i < source_count; ++i) digest = digest * 1'000'003U + static_cast<unsigned>(source[i]);
  __syncthreads();
  for_each_index(target_count,
                 [&](std::size_t i) { target[i] = static_cast<int>(static_cast<unsigned>(target[i]) * 31U + digest); });
}

// The next three kernels run on a single thread.

__global__ void echo(std::int8_t small, double real, std::array<double, 8> wide, double* result) {
  *result++ = small;
  *result++ = real;
  for (const double value : wide) *result++ = value;
}

__global__ void keep_positive(const int* source, std::size_t count, int* result) {
  for (std::size_t i = 0; i < count; ++i) {
    if (source[i] > 0) *result++ = source[i];
  }
}

__global__ void await_stop(volatile unsigned* started, cuda::StopFlag stop) {
  *started = 1;
  while (*stop == 0) __nanosleep(10'000);
}

__global__ void shuffle(launches::Shuffle kind, int operand, int width, int* result) {
  const auto own = static_cast<int>(threadIdx.x);
  switch (kind) {
    case launches::Shuffle::indexed: result[own] = __shfl_sync(~0U, own, operand, width); break;
    case launches::Shuffle::up: result[own] = __shfl_up_sync(~0U, own, operand, width); break;
    case launches::Shuffle::down: result[own] = __shfl_down_sync(~0U, own, operand, width); break;
    case launches::Shuffle::butterfly: result[own] = __shfl_xor_sync(~0U, own, operand, width); break;
  }
}

}  // namespace yoke::testing::device_code
