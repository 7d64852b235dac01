#pragma once

#include <cstdint>

namespace yoke {

/// The kind of processor that runs a device's kernels. Later releases may add kinds.
enum class DeviceKind : std::uint8_t { cpu, cuda };

}  // namespace yoke
