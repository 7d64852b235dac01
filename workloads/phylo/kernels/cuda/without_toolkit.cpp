// Replaces the rest of this folder in a build without CUDA.

#include "kernels/implementations.hpp"

yoke::phylo::kernels::GpuFunctions yoke::phylo::kernels::gpu_functions() { return {}; }
