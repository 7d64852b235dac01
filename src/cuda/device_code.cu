// An empty kernel. It is compiled for the same GPUs as all others, so it shows whether a GPU can run those.

#include "device_code.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::cuda {
namespace {

__global__ void do_nothing() {}

}  // namespace

std::vector<int> built_capabilities() {
  std::vector<int> capabilities{__CUDA_ARCH_LIST__};
  for (int& capability : capabilities) capability /= 10;
  return capabilities;
}

cudaError_t try_device_code() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(do_nothing));
}

}  // namespace yoke::cuda
