#pragma once

// Arithmetic on two 16-bit scores in one register, on every generation of GPU.
//
// Hopper has integer instructions for it, called DPX. Earlier GPUs have none, but they can compare pairs of
// half-precision floats, and positive floats are ordered as their bits are. So a score is stored with an offset that
// keeps it between 0 and `max_packed_value`. It is then compared as a float, and added to with one 32-bit addition,
// which never carries.

#include "kernels/cuda/packed_work.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::align::kernels::gpu {

#ifdef __CUDACC__
__device__ inline unsigned max_of_half2(unsigned a, unsigned b) {
  unsigned larger = 0;
#if __CUDA_ARCH__ >= 800
  asm("max.f16x2 %0, %1, %2;" : "=r"(larger) : "r"(a), "r"(b));
#endif
  return larger;
}
/// Returns all ones in each half in which `a` is greater.
__device__ inline unsigned greater_of_half2(unsigned a, unsigned b) {
  unsigned mask;
  asm("set.gt.u32.f16x2 %0, %1, %2;" : "=r"(mask) : "r"(a), "r"(b));
  return mask;
}
#else
using emulation::greater_of_half2, emulation::max_of_half2;
#endif

struct PackedMath {
  using Value = unsigned;

  __device__ static bool has_dpx() { return cuda::compute_capability() >= 90; }

  __device__ static Value pack(unsigned low, unsigned high) { return __byte_perm(low, high, 0x5410); }
  /// Returns what `add` and `add_max` take to add `number` to both scores.
  __device__ static Value increment(std::int32_t number) {
    return has_dpx() ? pack(number, number) : number * 0x10001U;
  }
  /// Returns a substitution score as one half of what `add_score` and `add_score_max` take.
  __device__ static unsigned score(std::int32_t number) { return has_dpx() ? number : number + 0x8000; }

  __device__ static Value max(Value a, Value b) {
    if (has_dpx()) return __vmaxu2(a, b);
    if (cuda::compute_capability() >= 80) return max_of_half2(a, b);
    const unsigned mask = greater_of_half2(a, b);
    return (a & mask) | (b & ~mask);
  }
  __device__ static Value max3(Value a, Value b, Value c) {
    return has_dpx() ? __vimax3_u16x2(a, b, c) : max(max(a, c), b);
  }
  __device__ static Value add(Value a, Value b) { return has_dpx() ? __vadd2(a, b) : a + b; }
  __device__ static Value add_max(Value a, Value b, Value c) {
    return has_dpx() ? __viaddmax_u16x2(a, b, c) : max(a + b, c);
  }
  __device__ static Value add_score(Value a, Value scores) { return add(a, has_dpx() ? scores : scores - 0x80008000U); }
  __device__ static Value add_score_max(Value a, Value scores, Value c) {
    return add_max(a, has_dpx() ? scores : scores - 0x80008000U, c);
  }
};

}  // namespace yoke::align::kernels::gpu
