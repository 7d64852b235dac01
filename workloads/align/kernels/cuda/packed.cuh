#pragma once

// The packed kernel, which scores many pairs in 16 bits. Each half of a warp computes two pairs, in the two halves of
// its 32-bit registers.
//
// Both sequences are padded at the front, so that all pairs of a warp end in the same row and column. The scores of the
// padding are chosen so that its cells repeat the boundary values of the matrix.

#include "kernels/cuda/packed_columns.cuh"
#include "kernels/cuda/packed_scores.cuh"

namespace yoke::align::kernels::gpu {

/// What enters a group's first lane for one column, and is then passed from lane to lane.
struct alignas(16) ColumnInput {
  EdgeOf<unsigned> edge;
  unsigned key;  ///< The codes of the two targets, from `key_of`.
};
using GroupInputs = std::array<ColumnInput, group_lanes>;

/// The shared memory of one block of `score_packed`.
template <class Scores>
struct PackedShared {
  std::array<GroupInputs, block_groups> inputs;
  ScoreTable table;
  typename Scores::Shared for_scores;
  unsigned long long ticket;
};

__device__ inline unsigned max_in_warp(unsigned a, unsigned b) {
  const unsigned in_group = max(a, b);
  return max(in_group, __shfl_xor_sync(all_lanes, in_group, group_lanes));
}

/// Runs one pass from left to right, like `sweep`. Every instruction counts here, so the inputs wait in shared memory,
/// and only the first and the last turns check which lanes are within the matrix.
template <class Fetch, class Step>
__device__ void sweep_group(const KernelParams& params, unsigned columns, GroupInputs& inputs, const Fetch& fetch,
                            const Step& step) {
  constexpr unsigned columns_between_polls = 4096;
  const unsigned lane = threadIdx.x % group_lanes;
  const unsigned steps = columns == 0 ? 0 : columns + group_lanes - 1;
  ColumnInput carry{};
  const auto pass_down = [&](unsigned turn) {
    const auto from_above = [](unsigned word) { return __shfl_up_sync(all_lanes, word, 1, group_lanes); };
    carry = {{from_above(carry.edge.cell), from_above(carry.edge.gap)}, from_above(carry.key)};
    if (lane == 0) carry = inputs[turn];
  };
  for (unsigned first = 0; first < steps; first += group_lanes) {
    if (first > 0 && first % columns_between_polls == 0 && warp_notices_cancellation(params)) return;
    __syncwarp();
    if (first + lane < columns) inputs[lane] = fetch(first + lane);
    __syncwarp();
    // The warp's other group has as many columns, so the whole warp takes the same branch.
    if (first > 0 && first + group_lanes <= columns) {
#pragma unroll 4
      for (unsigned turn = 0; turn < group_lanes; ++turn) {
        pass_down(turn);
        step(first + turn - lane, carry);
      }
      continue;
    }
    for (unsigned turn = 0; turn < min(unsigned{group_lanes}, steps - first); ++turn) {
      pass_down(turn);
      const unsigned column = first + turn - lane;  // wraps before column 0
      if (column < columns) step(column, carry);
    }
  }
}

/// Scores two pairs on one group of lanes. The group's last lane returns both scores plus `zero`, in the halves of the
/// result.
template <unsigned Rows, template <unsigned> class Column, class Scores>
__device__ unsigned score_two_pairs(const KernelParams& params, std::int32_t zero, PackedShared<Scores>& shared,
                                    const Pair& first, const Pair& second, EdgeOf<unsigned>* pass_row) {
  using Math = PackedMath;
  constexpr unsigned pass_rows = group_lanes * Rows;
  const unsigned lane = threadIdx.x % group_lanes;
  const unsigned rows = (max(max_in_warp(first.rows, second.rows), 1U) + pass_rows - 1) / pass_rows * pass_rows;
  const unsigned columns = max_in_warp(first.columns, second.columns);
  const TwoSequences queries{{{first.query, first.rows, rows}, {second.query, second.rows, rows}}};
  const TwoSequences targets{{{first.target, first.columns, columns}, {second.target, second.columns, columns}}};
  const auto left = [&](unsigned position) {
    return Math::pack(zero + params.left(queries[0].residues_before(position)),
                      zero + params.left(queries[1].residues_before(position)));
  };
  const auto top = [&](unsigned position) {
    return Math::pack(zero + params.top(targets[0].residues_before(position)),
                      zero + params.top(targets[1].residues_before(position)));
  };

  Column<Rows> own(params, Math::pack(zero, zero));
  unsigned in_last_column = own.best;
  unsigned in_last_row = 0;
  for (unsigned first_position = 0; first_position < rows; first_position += pass_rows) {
    const Scores scores(params, shared.table, shared.for_scores, queries, first_position);
    own.corner = left(first_position + lane * Rows);
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) own.cells[row] = left(first_position + lane * Rows + row + 1);
    own.begin_pass();
    in_last_row = own.cells[Rows - 1];

    const bool feeds_next_rows = lane == group_lanes - 1 && first_position + pass_rows < rows;
    const auto fetch = [&](unsigned column) -> ColumnInput {
      const unsigned key = Scores::key_of(targets[0].code(params, column), targets[1].code(params, column));
      if (first_position > 0) return {pass_row[column], key};
      return {{top(column + 1), Math::add(top(column + 1), own.minus_open)}, key};
    };
    sweep_group(params, columns, shared.inputs[threadIdx.x / group_lanes], fetch,
                [&](unsigned column, ColumnInput& carry) {
                  own.step(carry.edge, scores.against(carry.key));
                  in_last_row = Math::max(in_last_row, carry.edge.cell);
                  if (feeds_next_rows) pass_row[column] = carry.edge;
                });
#pragma unroll
    for (const unsigned cell : own.cells) in_last_column = Math::max(in_last_column, cell);
    __syncwarp();
  }

  if (params.mode == Mode::global) return own.cells[Rows - 1];
  if (params.mode == Mode::infix) return in_last_row;
  unsigned best = params.mode == Mode::local ? own.best : in_last_column;
  for (unsigned distance = 1; distance < group_lanes; distance *= 2) {
    best = Math::max(best, __shfl_xor_sync(all_lanes, best, distance));
  }
  return Math::max(best, in_last_row);
}

inline constexpr unsigned packed_threads = block_groups * group_lanes;

/// Each block takes `block_pairs` pairs at a time from `work`, and writes their scores to `launch.scores`.
template <unsigned Rows, template <unsigned> class Column, class Scores>
__global__ void __launch_bounds__(packed_threads, 4)
    score_packed(const KernelParams params, const typename Scores::Work work, const PackedLaunch launch) {
  auto& shared = cuda::shared_memory<PackedShared<Scores>>();
  for (unsigned i = threadIdx.x; i < shared.table.size(); i += blockDim.x) {
    shared.table[i] = static_cast<std::int32_t>(PackedMath::score((*params.table)[i]));
  }
  const unsigned group = threadIdx.x / group_lanes;
  const PassRows& pass_rows = launch.pass_rows;
  EdgeOf<unsigned>* pass_row = pass_rows.edges + std::size_t{blockIdx.x * block_groups + group} * pass_rows.columns;
  for (;;) {
    if (threadIdx.x == 0) shared.ticket = take_ticket(params);
    __syncthreads();
    const unsigned long long ticket = shared.ticket;
    __syncthreads();
    if (ticket >= Scores::blocks_of(work)) return;

    const Pair first = Scores::pair_of(work, ticket, 2 * group);
    const Pair second = Scores::pair_of(work, ticket, 2 * group + 1);
    const unsigned scores = score_two_pairs<Rows, Column>(params, launch.zero, shared, first, second, pass_row);
    if (threadIdx.x % group_lanes != group_lanes - 1) continue;
    if (first.index != no_pair) launch.scores[first.index] = static_cast<std::int32_t>(scores & 0xFFFF) - launch.zero;
    if (second.index != no_pair) launch.scores[second.index] = static_cast<std::int32_t>(scores >> 16) - launch.zero;
  }
}

}  // namespace yoke::align::kernels::gpu
