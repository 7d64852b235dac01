#pragma once

#include <span>
#include <string>

#include "local/engine.hpp"

namespace yoke::cpu {

/// Picks `count` of `cores`, as far apart as they get unless compact, and says how they nest. `synthetic` describes
/// another machine than this one, in hwloc's notation: "package:2 core:8 pu:2".
local::Layout pinned_layout(std::span<const unsigned> cores, unsigned count, const std::string& synthetic = "",
                            Pinning pinning = Pinning::scatter_compact);

/// Such as "AMD EPYC 7763".
std::string processor_model();

}  // namespace yoke::cpu
