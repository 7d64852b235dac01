#pragma once

#include <cstddef>
#include <limits>

namespace yoke {

inline constexpr unsigned any_threads = std::numeric_limits<unsigned>::max();

/// What a task will need, worked out before it is queued.
struct Plan {
  /// Roughly how many arithmetic operations. It orders tasks and sizes teams; only ratios between tasks matter.
  double work = 0;
  /// The largest team that the task can keep busy, or `any_threads`.
  unsigned max_threads = 1;
  /// Working memory, reserved in the device's budget: see `Team::scratch`.
  std::size_t scratch_bytes = 0;
  std::size_t scratch_bytes_per_thread = 0;
  /// The most elements that the kernel's `Result` can come to.
  std::size_t result_size = 0;
};

/// What a plan sees of an array whose contents may not exist yet.
struct Extent {
  std::size_t size = 0;  ///< In elements.
};

}  // namespace yoke
