#pragma once

/// Marks a function that kernels and loop bodies may call on both the CPU and the GPU. A `constexpr` function does not
/// need it.
#ifdef __CUDACC__
#define YOKE_ANYWHERE __host__ __device__
#else
#define YOKE_ANYWHERE
#endif
