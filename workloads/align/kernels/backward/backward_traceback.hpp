#pragma once

// The traceback of a local alignment from suffix scores, without the H of the whole matrix.
//
// Let S be the pair's score and G a cell's suffix score. An optimal alignment starts where G is S, and each of its
// steps lowers G by exactly the step's score. Following all such steps from all starts marks only cells of optimal
// alignments, in which H is S - G. It marks every cell of those that reach the first end. The usual traceback asks only
// whether a step into its cell explains that cell's H, which holds just if the step is part of an optimal alignment. So
// it takes the same steps through the marked cells as through the whole matrix.

#include <array>
#include <cstddef>

#include "kernels/backward/suffix_scores.hpp"

namespace yoke::align::kernels {

/// Traces back pairs of one query, which the lanes kernel has scored with `Recording::peaks`.
class BackwardTraceback {
 public:
  /// Returns the memory for such a query, of which about `goal_bytes` at most are for its targets.
  static std::size_t scratch_bytes(std::size_t rows, std::size_t goal_bytes);

  /// The rules must be ones that `SuffixScores` supports.
  BackwardTraceback(const Rules& rules, Codes query, Arena arena) : rules_(rules), suffixes_(rules, query, arena) {}

  /// Computes the pair's alignment, and reuses the storage of `alignment`. Returns false if so many cells are nearly
  /// optimal that another method would be faster.
  bool trace(const LanePair& pair, const PassPeaks& peaks, Alignment& alignment);

 private:
  struct Cell {
    std::uint32_t row;
    std::uint32_t column;
  };

  /// Marks the cells of all optimal alignments by negating their stored values. Returns false if it gives up.
  bool mark_alignments(const LanePair& pair);
  /// Marks the cells from `cell` on down its diagonal, and queues the optimal gaps that leave them.
  void mark_diagonal(const LanePair& pair, Cell cell);
  /// Queues the last cell of each optimal gap that leaves `cell` in `direction`. `stored` is the value of `cell`.
  void queue_gaps(Cell cell, Cell direction, std::int32_t stored);

  const Rules& rules_;
  SuffixScores suffixes_;
  // The state of `mark_alignments`.
  std::array<Cell, 256> queue_;
  std::size_t queued_ = 0;
  std::ptrdiff_t steps_left_ = 0;
  Cell first_{};  // the lowest row and the lowest column of any start
  EndCell end_;
};

}  // namespace yoke::align::kernels
