#pragma once

// The arguments of the CUDA wavefront kernel, and of the traceback that uses its checkpoints.

#include "kernels/cuda/descriptors.hpp"

namespace yoke::align::kernels::gpu {

inline constexpr unsigned rows_per_lane = 8;
/// The height of a strip, which is the part of a matrix that one warp computes.
inline constexpr unsigned strip_rows = warp_lanes * rows_per_lane;

/// A cell of a pair's matrix, and its score. `row` and `column` count the residues consumed.
struct ScoredCell {
  /// Whether this is the better end. Of equal scores, the one earlier in the target wins, and then the one earlier in
  /// the query.
  constexpr bool beats(const ScoredCell& other) const {
    if (score != other.score) return score > other.score;
    return column != other.column ? column < other.column : row < other.row;
  }

  std::int32_t score = INT32_MIN;
  unsigned row = 0;
  unsigned column = 0;
};

/// A rectangle of a pair's matrix, and the values that enter it from above and from the left.
struct MatrixWindow {
  constexpr unsigned strips() const { return rows == 0 ? 1 : (rows - 1) / strip_rows + 1; }

  const Code* query = nullptr;  ///< Points to the start of the whole sequence, as `target` does.
  const Code* target = nullptr;
  unsigned rows = 0;
  unsigned columns = 0;
  unsigned first_row = 0;
  unsigned first_column = 0;
  /// H and F above each column. It is null if the window starts at the matrix's first row.
  const Edge* top = nullptr;
  /// The upper-left corner, and then H and E to the left of each row. It is null if the window starts at the matrix's
  /// first column, or if no optimal path crosses its left edge.
  const Edge* left = nullptr;
};

/// The distance between the rows and the columns that a sweep saves as checkpoints. Any tile between them can be
/// recomputed. The default is so large that nothing is saved.
struct CheckpointSpacing {
  bool operator==(const CheckpointSpacing&) const = default;

  unsigned rows = 1U << 30;
  unsigned columns = 1U << 30;
};

/// The width of a leaf, a tile so small that a warp can keep the trace flags of all its cells in shared memory.
inline constexpr unsigned leaf_columns = 128;
inline constexpr CheckpointSpacing leaf_spacing{strip_rows, leaf_columns};

/// The progress that a strip publishes for the strip below it.
struct StripProgress {
  static constexpr unsigned finished = UINT32_MAX;

  unsigned columns_done;
  ScoredCell best_end;  ///< The best end in this strip and those above. It is valid once the strip has finished.
};

/// A window for the wavefront kernel to compute, with the buffers for its checkpoints.
struct SweepRegion {
  /// Returns the tile that holds `cell`, without the part below or to the right of that cell.
  constexpr MatrixWindow tile_up_to(const ScoredCell& cell) const {
    const unsigned band = (cell.row - 1 - window.first_row) / spacing.rows;
    const unsigned cut = (cell.column - 1 - window.first_column) / spacing.columns;
    const Edge* top = band == 0 ? window.top : checkpoint_row(band);
    const Edge* left = cut == 0 ? window.left : checkpoint_column(cut);
    const unsigned row = band * spacing.rows;
    const unsigned column = cut * spacing.columns;
    return {window.query,
            window.target,
            cell.row - window.first_row - row,
            cell.column - window.first_column - column,
            window.first_row + row,
            window.first_column + column,
            top ? top + column : nullptr,
            left ? left + row : nullptr};
  }

  // These return a saved row or column. Both count from 1.
  constexpr Edge* checkpoint_row(unsigned band) const {
    return checkpoint_rows + std::size_t{band - 1} * window.columns;
  }
  constexpr Edge* checkpoint_column(unsigned cut) const {
    return checkpoint_columns + std::size_t{cut - 1} * (window.rows + 1);
  }

  MatrixWindow window;
  CheckpointSpacing spacing;
  /// The best end known before the sweep.
  ScoredCell end;
  /// Whether the sweep must look for a better end. If so, the window is the whole matrix.
  bool seeks_end = false;
  std::size_t index = 0;          ///< The pair's position in the result.
  std::uint32_t* runs = nullptr;  ///< The buffer for the CIGAR runs of the traceback.

  Edge* checkpoint_rows = nullptr;
  Edge* checkpoint_columns = nullptr;
  /// The row between two strips where no checkpoint row lies. Each strip overwrites what it has read.
  Edge* handover_row = nullptr;
  StripProgress* strip_progress = nullptr;
};

/// Identifies one strip of one region in a launch.
struct StripId {
  unsigned region;
  unsigned number;
};

/// The state of a traceback, which builds an alignment from its end to its beginning.
struct PathState {
  constexpr bool continues_in(const MatrixWindow& window) const {
    return !stopped && here.row > window.first_row && here.column > window.first_column;
  }

  ScoredCell end;
  /// The current cell. Its score is that of the part not yet traced.
  ScoredCell here;
  bool stopped = false;
  bool within_gap = false;
  std::uint32_t index = 0;
  /// The finished CIGAR runs, packed, from last to first.
  std::uint32_t* runs = nullptr;
  unsigned run_count = 0;
  std::uint32_t open_run = 0;
};

/// The results that a sweep writes. It skips those that are null.
struct SweepOutputs {
  std::int32_t* scores = nullptr;  ///< The best score of each pair, at the pair's index.
  PathState* paths = nullptr;      ///< For each region, a traceback that starts at its best end.
  std::int32_t* matrix = nullptr;  ///< The matrix H of a single region, with its boundary row and column.
};

}  // namespace yoke::align::kernels::gpu
