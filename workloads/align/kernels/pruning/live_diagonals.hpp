#pragma once

// Pruning: the wavefront kernel skips the diagonals on which no alignment can reach a known score.
//
// A cell is live if its H, plus the most that the rest of an alignment could add, reaches `min_score`. That sum never
// rises along a path, so every cell on an alignment that reaches `min_score` is live, and so is every cell on a best
// path to a live cell. A band that holds all live cells therefore computes them exactly, and gives the whole matrix's
// alignment with the same ties.
//
// The sum never rises along a diagonal either. So a diagonal that is dead in one row is dead in all later rows, and
// only the rows between strips need testing.

#include <cstddef>
#include <cstdint>

#include "kernels/rules.hpp"
#include "kernels/wavefront/band.hpp"

namespace yoke::align::kernels {

/// The range of diagonals that may still hold live cells, as a sweep goes down a matrix.
class LiveDiagonals {
 public:
  /// Starts with the diagonals whose first cell is live.
  LiveDiagonals(const Rules& rules, std::size_t rows, std::size_t columns, std::int32_t min_score);

  Diagonals range() const { return range_; }

  /// Drops the outer diagonals that are dead below `strip`, which the band must have computed last. `reached` is the
  /// score of any alignment, or `no_score`.
  void narrow(const Band& band, std::size_t strip, std::int32_t reached);

 private:
  /// Returns the most that an alignment can gain after the cell.
  std::int64_t best_rest(std::int64_t row, std::int64_t column) const;

  const Rules& rules_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t min_score_;
  bool prunes_;
  Diagonals range_;
};

}  // namespace yoke::align::kernels
