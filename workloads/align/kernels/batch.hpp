#pragma once

// Aligns a batch of pairs on the CPU. Each pair goes to the method that is fastest for it, and a method that cannot
// finish a pair leaves it to the next. Both `score_batch` and `trace_batch` reorder the pairs.

#include <functional>
#include <span>
#include <vector>

#include "kernels/lanes/lanes.hpp"

namespace yoke::align::kernels {

/// Sets the score of each pair. For speed, the pairs should be sorted by `sort_for_lanes`.
void score_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena);

using TakeAlignment = std::function<void(std::size_t index, const Alignment& alignment)>;

/// Passes the alignment of each pair to `take`, in any order. The pairs' indices must count from 0.
void trace_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena, const TakeAlignment& take);

/// The sizes that determine how much scratch memory a batch needs.
struct BatchShape {
  struct Pair {
    std::size_t query_length;
    std::size_t target_length;
  };

  void add(Pair pair);

  std::size_t pairs = 0;
  /// Every pair of the batch is at most as long as one of these, in both its query and its target.
  std::vector<Pair> largest;
  std::size_t shortest_query = SIZE_MAX;
};

std::size_t score_batch_scratch_bytes(const Rules& rules, const BatchShape& shape);
std::size_t trace_batch_scratch_bytes(const Rules& rules, const BatchShape& shape);

}  // namespace yoke::align::kernels
