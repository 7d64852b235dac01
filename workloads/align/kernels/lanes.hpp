#pragma once

// Scores many pairs at once, one in each lane of a vector (Rognes 2011). Lanes never talk to each other.

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"

namespace yoke::align::kernels {

struct LanePair {
  Codes query;
  Codes target;
  std::int32_t* score = nullptr;
};

/// The score of a pair that did not fit its lane.
inline constexpr std::int32_t overflowed = INT32_MIN;

/// A kernel holds a column of its queries' length, which should stay in cache.
inline constexpr std::size_t max_lane_query_length = 16'384;

struct LaneKernel {
  std::size_t lanes = 0;
  /// Takes up to `lanes` pairs, none of them empty. Unless the mode is local, their queries must be equally long and
  /// `Rules::cell_bound` of the longest must be below `max_wide_lane_cell`. Null if no kernel suits the rules.
  void (*score)(const Rules& rules, std::span<const LanePair> pairs, Arena arena) = nullptr;
};

inline constexpr std::int64_t max_wide_lane_cell = 30'000;

struct LaneKernels {
  LaneKernel narrow;  ///< 8 bits, for local scores below 255.
  LaneKernel wide;    ///< 16 bits.
};

/// For this machine's best instruction set. With `one_query`, all pairs of a call must have the same query.
LaneKernels lane_kernels(const Rules& rules, bool one_query);

std::size_t lane_scratch_bytes(std::size_t query_length);

}  // namespace yoke::align::kernels
