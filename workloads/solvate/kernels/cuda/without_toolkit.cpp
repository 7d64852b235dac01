// Replaces launches.cu in a build without CUDA.

#include "kernels/backends.hpp"

namespace yoke::solvate::kernels {

GpuCode gpu_code() { return {}; }

}  // namespace yoke::solvate::kernels
