#pragma once

// Aligns many pairs, each by whichever kernel is cheapest for it. Both jobs reorder the pairs.

#include <functional>
#include <span>

#include "kernels/lanes.hpp"

namespace yoke::align::kernels {

/// The pairs should be in the order of `sort_for_lanes`.
void score_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena);

using TakeAlignment = std::function<void(std::size_t index, const Alignment& alignment)>;
/// The pairs must be numbered from 0. Their alignments come in any order.

void trace_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena, const TakeAlignment& take);

struct BatchShape {
  std::size_t pairs = 0;
  std::size_t longest_query = 0;
  std::size_t longest_target = 0;
};

std::size_t score_batch_scratch_bytes(const Rules& rules, const BatchShape& shape);
std::size_t trace_batch_scratch_bytes(const Rules& rules, const BatchShape& shape);

}  // namespace yoke::align::kernels
