#pragma once

/// Marks a function that kernels and loop bodies call on any device. One that is `constexpr` needs no mark.
#ifdef __CUDACC__
#define YOKE_ANYWHERE __host__ __device__
#else
#define YOKE_ANYWHERE
#endif
