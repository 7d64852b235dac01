#pragma once

// Scores many pairs, each by whichever kernel is cheapest for it, and wider where a lane overflows.

#include <span>

#include "kernels/lanes.hpp"
#include "kernels/wavefront.hpp"

namespace yoke::align::kernels {

class BatchScorer {
 public:
  /// With `one_query`, the pairs of each call must all have the same query.
  BatchScorer(const Rules& rules, bool one_query, Team& team, Arena arena);

  static std::size_t scratch_bytes(const Rules& rules, std::size_t query_length, std::size_t target_length);

  /// Sorted longest first, by query and then by target, neighbours fill their lanes best. Reorders `pairs`.
  void score(std::span<LanePair> pairs);

 private:
  /// Moves the pairs that overflowed to the front, and returns them.
  std::span<LanePair> score_with(const LaneKernel& kernel, std::span<LanePair> pairs);
  /// How many of the first pairs `kernel` could take together.
  std::size_t compatible(const LaneKernel& kernel, std::span<const LanePair> pairs) const;
  /// How many of the first pairs are better off alone than holding all lanes up.
  std::size_t outliers(std::span<const LanePair> batch) const;
  void score_alone(const LanePair& pair);

  const Rules& rules_;
  bool one_query_;
  LaneKernels lanes_;
  Wavefront wavefront_;
  Team& team_;
  Arena arena_;
};

}  // namespace yoke::align::kernels
