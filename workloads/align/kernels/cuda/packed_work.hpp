#pragma once

// The arguments of the packed kernel, which holds two pairs in the 16-bit halves of each register.

#include "kernels/cuda/descriptors.hpp"

namespace yoke::align::kernels::gpu {

/// The number of lanes in a group, which computes two pairs together.
inline constexpr unsigned group_lanes = 16;
inline constexpr unsigned block_groups = 8;
inline constexpr unsigned block_pairs = 2 * block_groups;

/// The number of rows in a quad. The kernel is compiled for 1 to `max_quads` quads in each lane.
inline constexpr unsigned quad_rows = 4;
inline constexpr unsigned max_quads = 4;
/// The most rows in one pass. A longer query takes several passes over its target.
inline constexpr unsigned max_pass_rows = group_lanes * quad_rows * max_quads;

/// The highest value that a half of a register may hold. It has the bits of the largest half-precision float.
inline constexpr std::int32_t max_packed_value = 0x7BFF;

/// The buffer in which each group keeps the last row of one pass for the next. It is sized for `blocks` blocks.
struct PassRows {
  EdgeOf<unsigned>* edges;
  unsigned columns;
  unsigned blocks;
};

/// What a launch needs besides its pairs.
struct PackedLaunch {
  unsigned quads;     ///< The number of quads in each lane.
  std::int32_t zero;  ///< The value that stands for a score of 0.
  PassRows pass_rows;
  std::int32_t* scores;
};

/// The work of scoring a list of unrelated pairs.
struct PairList {
  const Pair* pairs;
  std::size_t count;
};

/// A query or a target of a search.
struct SearchSequence {
  const Code* codes;
  unsigned length;
  /// For a query: the first target to score. Earlier targets are too long for this kernel.
  unsigned first_target;
  /// A pair's position in the result is the sum of its query's index and its target's.
  std::size_t index;
};

/// The work of scoring each query against each target. The targets are sorted longest first.
struct SearchWork {
  const SearchSequence* queries;
  const SearchSequence* targets;
  std::size_t query_count;
  std::size_t target_count;
  bool takes_bounds;  ///< If this is set, the results are only upper bounds. The mode must then be local.
};

}  // namespace yoke::align::kernels::gpu
