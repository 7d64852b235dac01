#pragma once

#include "yoke/device.hpp"

namespace yoke::grid::detail {

/// A device inside a running task. Its buffers lie in the team's scratch memory, and `submit` runs a task there and
/// then, on one member or on all, and throws its errors. So nothing ever waits.
Device device_within(Team& team);

}  // namespace yoke::grid::detail
