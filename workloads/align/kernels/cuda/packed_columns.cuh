#pragma once

// The two recurrences that the packed kernel can run on a lane's rows: exact scores, and upper bounds on local scores.

#include "kernels/cuda/packed_math.cuh"
#include "kernels/cuda/recurrence.cuh"

namespace yoke::align::kernels::gpu {

/// Gotoh's recurrence. `best` is the highest cell so far.
template <unsigned Rows>
struct ExactColumn : LaneColumn<PackedMath, Rows> {
  __device__ ExactColumn(const KernelParams& params, unsigned zero)
      : LaneColumn<PackedMath, Rows>(params, zero), best(zero) {}

  /// Opens the gaps from `cells`, which hold the matrix's first column.
  __device__ void begin_pass() {
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row)
      this->deletions[row] = PackedMath::add(this->cells[row], this->minus_open);
  }
  __device__ void step(EdgeOf<unsigned>& edge, const std::array<unsigned, Rows>& scores) {
    this->advance(edge, scores);
    best = this->highest(best);
  }

  unsigned best;
};

/// The recurrence of upper_bound/upper_bound.hpp, transposed: the four rows of a quad share their gap states.
template <unsigned Rows>
struct BoundColumn {
  using Math = PackedMath;

  __device__ BoundColumn(const KernelParams& params, unsigned zero)
      : minus_open(Math::increment(-params.open)),
        minus_extend(Math::increment(-params.extend)),
        minus_quad(Math::increment(-params.extend * int{quad_rows})),
        floor(zero),
        best(zero) {}

  __device__ void begin_pass() {
#pragma unroll
    for (unsigned& gap : from_left) gap = floor;
  }
  __device__ void step(EdgeOf<unsigned>& edge, const std::array<unsigned, Rows>& scores) {
    std::array<unsigned, Rows> diagonals;
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row)
      diagonals[row] = Math::add_score(row == 0 ? corner : cells[row - 1], scores[row]);
    corner = edge.cell;
#pragma unroll
    for (unsigned first = 0; first < Rows; first += quad_rows) {
      const unsigned highest =
          Math::max(Math::max3(diagonals[first], diagonals[first + 1], diagonals[first + 2]), diagonals[first + 3]);
      best = Math::max(best, highest);
      const unsigned opened = Math::add_max(highest, minus_open, floor);
      const unsigned gap = Math::max3(opened, edge.gap, from_left[first / quad_rows]);
#pragma unroll
      for (unsigned row = first; row < first + quad_rows; ++row) cells[row] = Math::max(diagonals[row], gap);
      from_left[first / quad_rows] = Math::add_max(gap, minus_extend, opened);
      edge.gap = Math::add_max(edge.gap, minus_quad, opened);
    }
    edge.cell = cells[Rows - 1];
  }

  unsigned minus_open;
  unsigned minus_extend;
  unsigned minus_quad;
  unsigned floor;
  unsigned best;
  unsigned corner = 0;
  std::array<unsigned, Rows> cells{};
  std::array<unsigned, Rows / quad_rows> from_left{};
};

}  // namespace yoke::align::kernels::gpu
