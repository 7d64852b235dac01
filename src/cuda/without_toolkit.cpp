// Replaces the whole CUDA module in a build without the CUDA toolkit.

#include "cuda/cuda_device.hpp"
#include "cuda/peer_copy.hpp"

namespace yoke::cuda {

std::vector<unsigned> usable_gpus() { return {}; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real implementation moves from them
std::shared_ptr<detail::Backend> open_cuda(std::string name, unsigned /*gpu*/, DeviceOptions /*options*/) {
  throw IoError(name + ": this yoke was built without CUDA; install the CUDA toolkit, 12 or later, and build it anew");
}

detail::Call peer_copy_call(const detail::DeviceBytes& /*source*/, const detail::DeviceBytes& /*destination*/) {
  throw InvalidOperation("this build has no GPUs to copy between");
}

}  // namespace yoke::cuda
