#pragma once

#include <memory>
#include <span>
#include <string>

#include "yoke/device.hpp"

namespace yoke::cpu {

/// A device of worker threads in this process, pinned to `cores` unless that is empty.
std::shared_ptr<detail::Backend> open_cpu(std::string name, std::span<const unsigned> cores, DeviceOptions options);

}  // namespace yoke::cpu
