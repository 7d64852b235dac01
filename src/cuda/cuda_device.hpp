#pragma once

#include <memory>
#include <string>
#include <vector>

#include "yoke/device.hpp"

namespace yoke::cuda {

/// Returns the numbers of the GPUs whose compute capability is high enough. The list is empty if there is no driver.
std::vector<unsigned> usable_gpus();

/// Opens a device on the GPU of this number. Throws `IoError` if that GPU is missing or unusable.
std::shared_ptr<detail::Backend> open_cuda(std::string name, unsigned gpu, DeviceOptions options);

}  // namespace yoke::cuda
