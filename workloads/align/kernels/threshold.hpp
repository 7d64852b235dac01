#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

inline constexpr std::uint32_t no_group = UINT32_MAX;

/// Tells a kernel which scores of one query the caller has no use for. The kernel may skip most cells of those pairs,
/// and return a score that is too low, down to `no_score`. Every other result is exact.
struct Threshold {
  /// Lower scores are not needed.
  std::int32_t min_score = no_score;
  /// Of queries with the same group, such as the two strands of a sequence, only those with the best score are needed.
  /// In `score_all`, that holds for each target. A group's number is below the number of queries.
  std::uint32_t group = no_group;
  /// Scores up to this far below the group's best are needed too.
  std::uint32_t margin = 0;

  /// Returns the lowest score that is needed, once the group is known to reach `best`.
  std::int32_t cut(std::int32_t best) const {
    return static_cast<std::int32_t>(std::max<std::int64_t>(min_score, std::int64_t{best} - margin));
  }
};

}  // namespace yoke::align::kernels
