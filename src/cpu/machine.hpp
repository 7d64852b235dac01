#pragma once

#include <span>
#include <string>
#include <vector>

#include "scheduler/placement.hpp"

namespace yoke::cpu {

/// The cores that a device's workers stand on.
struct Layout {
  scheduler::Topology topology;
  /// The system's number of each leaf of `topology`; empty if the workers aren't pinned.
  std::vector<unsigned> pinned_cores;
};

/// Picks `count` of `cores`, as far apart as they get, and says how they nest. `synthetic` describes another machine
/// than this one, in hwloc's notation: "package:2 core:8 pu:2".
Layout pinned_layout(std::span<const unsigned> cores, unsigned count, const std::string& synthetic = "");

/// Such as "AMD EPYC 7763".
std::string processor_model();

}  // namespace yoke::cpu
