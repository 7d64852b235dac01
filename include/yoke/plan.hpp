#pragma once

#include <cstddef>
#include <limits>

namespace yoke {

/// The value of `Plan::max_threads` for a task that can use a team of any size.
inline constexpr unsigned any_threads = std::numeric_limits<unsigned>::max();

/// The resources that a task needs. A kernel's `plan` function computes them before the task is queued.
struct Plan {
  /// The approximate number of arithmetic operations. The scheduler uses it to order tasks and size their teams, so
  /// only the ratios between tasks matter.
  double work = 0;
  /// The largest team that the task can keep busy, or `any_threads`.
  unsigned max_threads = 1;
  /// Temporary memory for the whole team, and for each member. Both count against the device's budget: see
  /// `Team::scratch`.
  std::size_t scratch_bytes = 0;
  std::size_t scratch_bytes_per_thread = 0;
  /// The maximum number of elements in the kernel's `Result`.
  std::size_t result_size = 0;
  /// Set this if the kernel usually shrinks its `Result` to a small part of that size. The elements are then not zeroed
  /// beforehand, so the kernel must write all that it keeps.
  bool shrinks_result = false;
};

/// The size of an array argument. A plan gets only this, because the contents may not have been computed yet.
struct Extent {
  std::size_t size = 0;  ///< In elements.
};

}  // namespace yoke
