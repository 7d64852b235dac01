#pragma once

#include "yoke/device.hpp"

namespace yoke::grid::detail {

/// Returns a device that runs inside the task of `team`. Its buffers lie in the team's scratch memory.
///
/// The device is synchronous: `submit` runs a task at once, on one thread or on the whole team, and throws its errors.
Device device_within(Team& team);

}  // namespace yoke::grid::detail
