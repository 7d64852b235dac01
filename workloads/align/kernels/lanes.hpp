#pragma once

// Computes many pairs' matrices at once, one in each lane of a vector (Rognes 2011). Lanes never talk to each other.

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/path.hpp"
#include "kernels/rules.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// A kernel holds a column of its queries' length, which should stay in cache.
inline constexpr std::size_t max_lane_query_length = 16'384;
/// The most pairs that any kernel takes, and the bytes of its vectors.
inline constexpr std::size_t max_lanes = 64;
/// A shorter query leaves most of a wavefront's strip empty, and belongs in a lane however long its target is.
inline constexpr std::size_t short_query_length = 400;
/// Fewer pairs than this gain nothing from lanes.
inline constexpr std::size_t least_worthwhile_lanes = 16;
/// The most columns that any kernel computes in one pass down the queries.
inline constexpr std::size_t max_pass_columns = 8;

struct LanePair {
  Codes query;
  Codes target;
  /// The caller's, since pairs get reordered.
  std::size_t index = 0;
  /// `no_score` if it did not fit its lane.
  std::int32_t score = no_score;
  /// In local and infix mode, the alignment ends after this many target residues, or up to one pass sooner.
  std::uint32_t end_limit = 0;
};

/// Every cell of a batch, by column, row and lane.
struct LaneRecord {
  /// Vectors from one column to the next. An odd number keeps neighbouring columns out of one cache set.
  static std::size_t stride(std::size_t rows) { return rows | 1; }

  const void* cells = nullptr;
  std::size_t lane_bytes = 0;
  std::size_t lanes = 0;
  std::size_t column_stride = 0;
  std::int32_t zero = 0;  ///< What is stored for that score.
};

struct LaneKernel {
  /// Takes up to `lanes` pairs, none of them empty. Unless the mode is local, their queries must be equally long, and
  /// their `Rules::cell_bound` with a pass more of target at most `highest_score`. The record lies in `arena`.
  ///
  /// A local run of one query that records nothing takes any number of pairs: a lane that is done starts on the next.
  using Run = LaneRecord (*)(const Rules& rules, std::span<LanePair> pairs, bool recording, const Team& team,
                             Arena arena);

  std::size_t lanes = 0;
  std::int32_t highest_score = 0;
  // Null where the rules don't suit.
  Run with_one_query = nullptr;
  Run with_many_queries = nullptr;
};

struct LaneKernels {
  LaneKernel narrow;  ///< 8 bits, for local mode only.
  LaneKernel wide;    ///< 16 bits.
};

/// For this machine's best instruction set.
LaneKernels lane_kernels(const Rules& rules);

/// With `recorded_columns` 0 for a run that records nothing.
inline std::size_t lane_scratch_bytes(std::size_t rows, std::size_t recorded_columns) {
  // In vectors: two of state and one of codes for each row, a profile, a block of target codes, and the record.
  return max_lanes * (3 * round_up(rows, 16) + max_pass_columns * code_count + 16 +
                      LaneRecord::stride(rows) * round_up(recorded_columns, max_pass_columns));
}

}  // namespace yoke::align::kernels
