#pragma once

// Gotoh's recurrence, as all CUDA alignment kernels compute it. Each lane holds some rows of one column in registers,
// and runs one column behind the lane above. So a warp holds only one anti-diagonal of the matrix at a time.

#include <limits>

#include "kernels/cuda/device_helpers.cuh"

namespace yoke::align::kernels::gpu {

/// Arithmetic on one 32-bit score. Each operation is a single instruction on Hopper. `PackedMath` has the same ones.
struct Int32Math {
  using Value = std::int32_t;
  __device__ static Value increment(std::int32_t number) { return number; }
  __device__ static Value add(Value a, Value b) { return a + b; }
  __device__ static Value add_max(Value a, Value b, Value c) { return __viaddmax_s32(a, b, c); }
  __device__ static Value add_score(Value a, Value score) { return add(a, score); }
  __device__ static Value add_score_max(Value a, Value score, Value c) { return add_max(a, score, c); }
  __device__ static Value max3(Value a, Value b, Value c) { return __vimax3_s32(a, b, c); }
};

/// The score H of a cell, and the three candidates for it.
template <class Value>
struct CellScores {
  Value diagonal;
  Value e;  ///< Ends with a deletion.
  Value f;  ///< Ends with an insertion.
  Value h;
};

/// The state of one lane's rows in the column that it computed last.
template <class Math, unsigned Rows>
struct LaneColumn {
  using Value = typename Math::Value;

  /// `zero` stands for a score of 0, and `lowest` lies below every score.
  __device__ explicit LaneColumn(const KernelParams& params, Value zero = 0,
                                 Value lowest = std::numeric_limits<Value>::min())
      : minus_open(Math::increment(-params.open)),
        minus_extend(Math::increment(-params.extend)),
        floor(params.mode == Mode::local ? zero : lowest) {}

  /// Computes the next column. `edge` has H and F from the lane above, and is updated for the lane below. For each row,
  /// it calls `observe(row, cell_scores)`.
  template <class Observe>
  __device__ void advance(EdgeOf<Value>& edge, const std::array<Value, Rows>& scores, const Observe& observe) {
    // Compute these first, or the compiler copies every cell before it is overwritten.
    std::array<Value, Rows> diagonals;
    std::array<Value, Rows> from_left;
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      const Value before = row == 0 ? corner : cells[row - 1];
      diagonals[row] = Math::add_score(before, scores[row]);
      from_left[row] = Math::add_score_max(before, scores[row], deletions[row]);
    }
    corner = edge.cell;
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      cells[row] = edge.cell = Math::max3(from_left[row], edge.gap, floor);
      observe(row, CellScores<Value>{diagonals[row], deletions[row], edge.gap, edge.cell});
      const Value opened = Math::add(edge.cell, minus_open);
      deletions[row] = Math::add_max(deletions[row], minus_extend, opened);
      edge.gap = Math::add_max(edge.gap, minus_extend, opened);
    }
  }
  __device__ void advance(EdgeOf<Value>& edge, const std::array<Value, Rows>& scores) {
    advance(edge, scores, [](unsigned /*row*/, const CellScores<Value>& /*scores*/) {});
  }

  __device__ Value highest(Value so_far) const {
#pragma unroll
    for (unsigned row = 0; row < Rows; row += 2) so_far = Math::max3(so_far, cells[row], cells[row + 1]);
    return so_far;
  }

  Value minus_open;
  Value minus_extend;
  Value floor;
  Value corner{};                       ///< H above the lane's first row.
  std::array<Value, Rows> cells{};      ///< H.
  std::array<Value, Rows> deletions{};  ///< E for the next column.
};

/// What each lane passes to the lane below for one column: the target's code, and H and F of its last row.
template <class Value>
struct Carry {
  unsigned code;
  EdgeOf<Value> edge;
};

template <class Value, class Shuffle>
__device__ Carry<Value> shuffled(const Carry<Value>& carry, const Shuffle& shuffle) {
  return {shuffle(carry.code), {shuffle(carry.edge.cell), shuffle(carry.edge.gap)}};
}

/// Runs a strip from left to right. All lanes of a warp must call it, and each group of `Lanes` lanes has its own
/// strip.
///
/// Each lane calls `step(column, carry)` for every column. One lane of the group calls `fetch(column)` to get the carry
/// that enters the top of that column. The sweep returns early if the task is cancelled.
template <unsigned Lanes, class Fetch, class Step>
__device__ void sweep(const KernelParams& params, unsigned columns, const Fetch& fetch, const Step& step) {
  constexpr unsigned columns_between_polls = 4096;
  const unsigned lane = threadIdx.x % Lanes;
  const unsigned steps = columns == 0 ? 0 : columns + Lanes - 1;
  decltype(fetch(0U)) carry{};
  for (unsigned first = 0; first < steps; first += Lanes) {
    if (first > 0 && first % columns_between_polls == 0 && warp_notices_cancellation(params)) return;
    const auto fetched = first + lane < columns ? fetch(first + lane) : carry;
    const unsigned turns = min(Lanes, steps - first);
    for (unsigned turn = 0; turn < turns; ++turn) {
      const auto fresh = shuffled(fetched, [&](auto word) { return __shfl_sync(all_lanes, word, turn, Lanes); });
      carry = shuffled(carry, [](auto word) { return __shfl_up_sync(all_lanes, word, 1, Lanes); });
      if (lane == 0) carry = fresh;
      const unsigned column = first + turn - lane;  // wraps before column 0
      if (column < columns) step(column, carry);
    }
  }
}

}  // namespace yoke::align::kernels::gpu
