#pragma once

// Aligns many pairs, each by whichever kernel is cheapest for it. Both jobs reorder the pairs.

#include <functional>
#include <span>
#include <vector>

#include "kernels/lanes.hpp"

namespace yoke::align::kernels {

/// The pairs should be in the order of `sort_for_lanes`.
void score_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena);

using TakeAlignment = std::function<void(std::size_t index, const Alignment& alignment)>;
/// The pairs must be numbered from 0. Their alignments come in any order.

void trace_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena, const TakeAlignment& take);

/// What a batch's need for memory depends on.
struct BatchShape {
  struct Pair {
    std::size_t query_length;
    std::size_t target_length;
  };

  void add(Pair pair);

  std::size_t pairs = 0;
  /// Every pair fits within one of these.
  std::vector<Pair> largest;
};

std::size_t score_batch_scratch_bytes(const Rules& rules, const BatchShape& shape);
std::size_t trace_batch_scratch_bytes(const Rules& rules, const BatchShape& shape);

}  // namespace yoke::align::kernels
