#pragma once

#include <span>
#include <string>

#include "local/engine.hpp"

namespace yoke::cpu {

/// Picks `count` of `cores` to pin workers to, and returns them with their topology. They are as far apart as possible,
/// unless the pinning is `compact`. If `synthetic` is set, it replaces this machine by one described in hwloc's
/// notation, such as "package:2 core:8 pu:2".
local::CoreLayout pinned_layout(std::span<const unsigned> cores, unsigned count, const std::string& synthetic = "",
                                Pinning pinning = Pinning::scatter_compact);

/// Returns the processor's name, such as "AMD EPYC 7763".
std::string processor_model();

}  // namespace yoke::cpu
