#pragma once

// The interface between `find_upper_bounds` and its SIMD kernel.

#include <algorithm>

#include "kernels/upper_bound/upper_bound.hpp"

namespace yoke::align::kernels {

/// The number of columns that the kernel computes in one pass down the queries.
inline constexpr std::size_t bound_pass_columns = 16;

/// Returns the lane value that represents a score of zero. No sum of the recurrence lies below the lane's range then.
inline std::int32_t bound_lane_zero(const Rules& rules) {
  return INT8_MIN + std::max(rules.open - rules.lowest, static_cast<std::int32_t>(group_columns) * rules.extend);
}

/// Returns the highest safe lane value. As long as no h is higher, no sum has overflowed.
inline std::int32_t bound_lane_limit(const Rules& rules) { return INT8_MAX - rules.highest; }

/// Returns the number of vectors that the kernel holds for one query: its highest h, and two for each row.
constexpr std::size_t bound_state_vectors(std::size_t query_length) { return 1 + 2 * query_length; }

/// Does the work of `find_upper_bounds` for queries whose states fit in `arena` together.
void bound_in_lanes(const Rules& rules, SequenceList queries, SequenceList targets, const Team& team, Arena arena,
                    std::span<std::int32_t> bounds);

}  // namespace yoke::align::kernels
