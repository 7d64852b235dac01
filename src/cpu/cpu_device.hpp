#pragma once

#include <memory>
#include <span>
#include <string>

#include "yoke/device.hpp"

namespace yoke::cpu {

/// Opens a device of worker threads in this process. If `cores` is not empty, the workers are pinned to those cores.
std::shared_ptr<detail::Backend> open_cpu(std::string name, std::span<const unsigned> cores, DeviceOptions options);

}  // namespace yoke::cpu
