// Replaces launches.cu in a build without CUDA.

#include "kernels/backends.hpp"

namespace yoke::heat::kernels {

template <class Real>
GpuKernels<Real> gpu_kernels() {
  return {};
}

template GpuKernels<float> gpu_kernels();
template GpuKernels<double> gpu_kernels();

}  // namespace yoke::heat::kernels
