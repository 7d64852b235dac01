#pragma once

#include <memory>
#include <string>

#include "local/engine.hpp"
#include "yoke/device.hpp"

namespace yoke::local {

/// Throws `InvalidArgument` for options that are invalid on every kind of device.
void check_options(const DeviceOptions& options);

/// Opens a device in this process that runs its tasks on `engine`. The caller must already have replaced the defaults
/// of `options.threads` and `options.memory_bytes`.
std::shared_ptr<detail::Backend> open_local(std::string name, std::unique_ptr<Engine> engine, const CoreLayout& layout,
                                            DeviceOptions options);

}  // namespace yoke::local
