#pragma once

#include <algorithm>

#include "yoke/pool.hpp"

namespace yoke::solvate {

/// Returns how many segments should be in progress, so that a core finds a task while other chains wait for the host.
inline std::size_t segments_in_progress(const Pool& pool) {
  std::size_t segments = 0;
  for (const Device& device : pool.devices()) segments += std::min(4 * device.info().threads, 512U);
  return segments;
}

}  // namespace yoke::solvate
