#pragma once

// The interface of the lanes kernel, which uses inter-sequence parallelism (Rognes 2011): each SIMD lane computes the
// matrix of a different pair, and no data passes between lanes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"
#include "kernels/threshold.hpp"
#include "kernels/traceback_path.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The longest query that the kernel takes. It holds one column of H and E, which should stay in cache.
inline constexpr std::size_t max_lane_query_length = 16'384;
/// The most lanes in any variant of the kernel, and the size of the widest vector in bytes.
inline constexpr std::size_t max_lanes = 64;
/// A shorter query would leave most of a wavefront strip empty, so it belongs in a lane however long its target is.
inline constexpr std::size_t short_query_length = 400;
/// Fewer pairs than this gain nothing from lanes.
inline constexpr std::size_t min_worthwhile_lanes = 16;
/// The most columns that any variant of the kernel computes in one pass down the queries.
inline constexpr std::size_t max_pass_columns = 8;

/// One pair of a batch, and the result of scoring it.
struct LanePair {
  Codes query;
  Codes target;
  /// The caller's number for this pair, which identifies it after the pairs are reordered.
  std::size_t index = 0;
  /// It is `no_score` until the pair is scored, and stays so if the score overflows its lane.
  std::int32_t score = no_score;
  /// In local and infix mode, the alignment ends after this many target residues, or up to one pass of columns sooner.
  std::uint32_t end_limit = 0;
  Threshold threshold;
  /// The element of the batch's `LaneRecord` at which this pair's entries begin.
  std::uint32_t record_offset = 0;
};

inline bool same_query(const LanePair& a, const LanePair& b) {
  return a.query.data() == b.query.data() && a.query.size() == b.query.size();
}

/// What the kernel keeps for a traceback, besides the scores.
enum class Recording : std::uint8_t {
  nothing,
  cells,  ///< H of every cell, indexed by column, then row, then lane.
  peaks,  ///< The `PassPeaks` of each pair. This needs local mode and one query.
};

/// What the kernel has recorded about a batch.
struct LaneRecord {
  /// Returns the number of vectors from one column of cells to the next. It is odd, so that neighbouring columns do not
  /// map to the same cache set.
  static std::size_t stride(std::size_t rows) { return rows | 1; }

  const void* cells = nullptr;
  std::size_t lane_bytes = 0;
  std::size_t lanes = 0;
  std::size_t column_stride = 0;
  std::int32_t zero = 0;  ///< The stored value that represents a score of zero.
  std::size_t pass_columns = 0;
};

/// For each pass of columns over one pair, the best score of a local alignment that ends with a pair of residues there,
/// and the blocks of rows in which it does.
class PassPeaks {
 public:
  /// For each pass, the record has one such array of `lanes` elements for each of these fields.
  enum Field : std::uint8_t { score_field, first_block_field, last_block_field, field_count };

  /// Returns the rows in one block. The number of a block must fit in a lane of 8 bits.
  static std::size_t block_rows(std::size_t rows) { return std::max<std::size_t>(16, divide_up(rows, INT8_MAX)); }

  PassPeaks(const LanePair& pair, const LaneRecord& record)
      : entries_(static_cast<const std::uint16_t*>(record.cells) + pair.record_offset),
        lanes_(record.lanes),
        pass_columns_(record.pass_columns),
        rows_(pair.query.size()) {}

  std::size_t pass_columns() const { return pass_columns_; }
  std::int32_t score(std::size_t pass) const { return entry(pass, score_field); }
  /// Returns a range of query positions that holds the last residue of every alignment with the pass's score.
  IndexRange rows(std::size_t pass) const {
    const std::size_t block = block_rows(rows_);
    return {block * entry(pass, first_block_field), std::min(block * (entry(pass, last_block_field) + 1), rows_)};
  }

 private:
  std::uint16_t entry(std::size_t pass, Field field) const { return entries_[(pass * field_count + field) * lanes_]; }

  const std::uint16_t* entries_;
  std::size_t lanes_;
  std::size_t pass_columns_;
  std::size_t rows_;
};

/// Returns a bound on the columns that a batch computes, if each lane that finishes starts on the next pair.
inline std::size_t max_batch_columns(std::size_t lanes, std::size_t pairs, std::size_t all_targets,
                                     std::size_t longest_target) {
  constexpr std::size_t refill_columns = 16;
  return (all_targets + pairs * refill_columns) / lanes + longest_target + 2 * refill_columns;
}

/// The lanes kernel for one lane width.
struct LaneKernel {
  /// Scores up to `lanes` pairs, which must have no empty sequence. The returned record points into `arena`.
  ///
  /// Outside local mode, the queries must be equally long. Also, their `Rules::cell_bound` must be at most
  /// `highest_score` for a target that is one pass longer.
  ///
  /// In local mode, with one query and no cells to record, it takes any number of pairs, because a lane that finishes
  /// starts on the next pair.
  using Run = LaneRecord (*)(const Rules& rules, std::span<LanePair> pairs, Recording recording, const Team& team,
                             Arena arena);

  std::size_t lanes = 0;
  std::int32_t highest_score = 0;
  // Each of these is null if that variant does not support the scoring.
  Run with_one_query = nullptr;
  Run with_many_queries = nullptr;
};

struct LaneKernels {
  LaneKernel narrow;  ///< 8 bits, for local mode only.
  LaneKernel wide;    ///< 16 bits.
};

/// Returns the kernels for `rules`, built for the best instruction set of this machine.
LaneKernels lane_kernels(const Rules& rules);

/// Returns the scratch memory for one run of the kernel. Pass 0 as `recorded_columns` if the run records no cells.
/// Recording peaks takes `max_lanes` more bytes for each column of the batch.
inline std::size_t lane_scratch_bytes(std::size_t rows, std::size_t recorded_columns) {
  // The terms count vectors: H, E and the query codes for each row, the profile, a block of target codes, and the
  // record.
  return max_lanes * (3 * round_up(rows, 16) + max_pass_columns * code_count + 16 +
                      LaneRecord::stride(rows) * round_up(recorded_columns, max_pass_columns));
}

}  // namespace yoke::align::kernels
