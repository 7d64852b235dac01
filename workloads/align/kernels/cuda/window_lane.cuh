#pragma once

#include "kernels/cuda/recurrence.cuh"
#include "kernels/cuda/wavefront_work.hpp"

namespace yoke::align::kernels::gpu {

/// One lane's rows of a strip of a window, in 32 bits. The wavefront and traceback kernels both use it. The query is
/// padded at its end, and a cell in the padding never beats a real one.
class WindowLane : public LaneColumn<Int32Math, rows_per_lane> {
 public:
  __device__ WindowLane(const KernelParams& params, const ScoreTable& table, const MatrixWindow& window, unsigned strip)
      : LaneColumn(params),
        first_row(strip * strip_rows + threadIdx.x % warp_lanes * rows_per_lane),
        params_(params),
        table_(table),
        target_(window.target + window.first_column),
        first_column_(window.first_column) {
    corner = left_edge(window, first_row).cell;
#pragma unroll
    for (unsigned row = 0; row < rows_per_lane; ++row) {
      const Edge edge = left_edge(window, first_row + row + 1);
      cells[row] = edge.cell;
      deletions[row] = edge.gap;
      const bool real = first_row + row < window.rows;
      table_rows_[row] =
          (real ? code_at(params, window.query, window.first_row + first_row + row) : gpu_pad_code) * table_stride;
    }
  }

  /// Returns the carry that enters the top of `column`. `above` is the row above the strip, or null for the boundary.
  __device__ Carry<std::int32_t> fetch(const Edge* above, unsigned column) const {
    const unsigned code = code_at(params_, target_, column);
    if (above) return {code, above[column]};
    const std::int32_t boundary = params_.top(first_column_ + column + 1);
    return {code, {boundary, boundary + minus_open}};
  }

  __device__ std::array<std::int32_t, rows_per_lane> scores_against(unsigned code) const {
    std::array<std::int32_t, rows_per_lane> scores;
#pragma unroll
    for (unsigned row = 0; row < rows_per_lane; ++row) scores[row] = table_[table_rows_[row] + code];
    return scores;
  }

  /// The lane's first row within the window, counted from 0.
  const unsigned first_row;

 private:
  /// Returns H and E to the left of the window, after `rows` of its rows.
  __device__ Edge left_edge(const MatrixWindow& window, unsigned rows) const {
    rows = min(rows, window.rows);
    if (window.left) return window.left[rows];
    // Inside the matrix, a gap down from the top row substitutes for the true scores, which are at least as high.
    rows += window.first_row;
    const bool on_boundary = window.first_column == 0 || params_.mode == Mode::local;
    const std::int32_t cell = on_boundary ? params_.left(rows) : -params_.gap_cost(rows);
    return {cell, cell + minus_open};
  }

  const KernelParams& params_;
  const ScoreTable& table_;
  const Code* target_;
  unsigned first_column_;
  std::array<unsigned, rows_per_lane> table_rows_;
};

}  // namespace yoke::align::kernels::gpu
