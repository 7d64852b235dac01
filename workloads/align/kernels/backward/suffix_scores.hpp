#pragma once

// Gotoh's recurrence backwards from the end of a local alignment, in only the cells that can lie on its path.
//
// Let S be the pair's best score. The suffix score G(i, j) is the best score of an alignment from cell (i, j) to one of
// the cells where the best alignment may end. On an optimal path H + G = S, so a cell can be dropped if its G is below
// S less an upper bound on its H. The lanes kernel has recorded the peak of each pass of columns. A cell's H is at most
// its pass's peak, or else an earlier peak less the extensions of a deletion from there. That second term also keeps
// the cells inside a deletion. The first cell to reach S is the only one on its paths whose H is S, so G is positive in
// all their other cells.
//
// So G is exact on every optimal path to the first end. Elsewhere it is the score of some real alignment, or negative.

#include <cstddef>
#include <cstdint>

#include "kernels/lanes/lanes.hpp"

namespace yoke::align::kernels {

/// The suffix scores of one pair at a time, for one query. Rows and columns count the residues consumed.
class SuffixScores {
 public:
  /// The stored value that represents a score of zero. A stored 0 means that no alignment is known.
  static constexpr std::int32_t zero = 1 << 14;
  /// The highest score of a pair. The margin is for a substitution score and a gap across one vector.
  static constexpr std::int32_t max_score = zero - 33 * INT8_MAX - 1;
  /// Each column is computed in whole vectors of up to this many rows.
  static constexpr std::size_t max_vector_rows = max_lanes / sizeof(std::int16_t);

  /// The cells that were computed in one column.
  struct Column {
    std::int16_t* cells;
    std::uint16_t first_row;
    std::uint16_t rows;
    bool has_start;  ///< Whether a cell of it has the pair's whole score.
  };

  /// Free extensions would keep nearly all cells.
  static bool supports(const Rules& rules) {
    return rules.mode == Mode::local && rules.scores_fit_bytes() && rules.extend > 0 && rules.open <= INT8_MAX;
  }
  /// Returns the memory for such a query, besides that for its targets.
  static std::size_t query_bytes(std::size_t rows) {
    return Arena::footprint(code_count * padded_rows(rows)) + Arena::footprint(2 * padded_rows(rows));
  }

  /// Uses all of `arena`, which must have at least `query_bytes`.
  SuffixScores(const Rules& rules, Codes query, Arena arena);

  /// Computes the suffix scores of a pair with a positive score. Returns false if they need more than `max_cells` or
  /// than the memory holds.
  bool compute(const LanePair& pair, const PassPeaks& peaks, std::size_t max_cells);

  /// The columns that were computed.
  IndexRange columns() const { return computed_; }
  const Column& column(std::size_t index) const { return columns_[computed_.end - 1 - index]; }
  /// Returns the stored value of a cell in a column from `columns().begin` on, or null if it was not computed.
  std::int16_t* find(std::size_t row, std::size_t column_index) const {
    if (column_index >= computed_.end) return nullptr;
    const Column& in = column(column_index);
    return row - in.first_row < in.rows ? in.cells + (row - in.first_row) : nullptr;
  }

  /// The arrays of the query, which the SIMD code fills and reads.
  struct QueryArrays {
    std::size_t stride;
    std::int8_t* profile;     ///< For each target code, its score against each residue of the query.
    std::int16_t* deletions;  ///< For each row, the suffix score of the next column if it begins with a deletion.
  };

 private:
  static std::size_t padded_rows(std::size_t rows) { return round_up(rows + 1, max_lanes); }

  const Rules& rules_;
  QueryArrays query_;
  Arena arena_;
  const Column* columns_ = nullptr;  // from the last to the first
  IndexRange computed_;
};

}  // namespace yoke::align::kernels
