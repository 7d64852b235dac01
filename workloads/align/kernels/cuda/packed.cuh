#pragma once

// The packed kernel, which scores many pairs in 16 bits. Each half of a warp computes two pairs, in the two halves of
// its 32-bit registers.
//
// Both sequences are padded at the front, so that all pairs of a warp end in the same row and column. The scores of the
// padding are chosen so that its cells repeat the boundary values of the matrix.

#include "kernels/cuda/packed_work.hpp"
#include "kernels/cuda/recurrence.cuh"

namespace yoke::align::kernels::gpu {

inline constexpr std::size_t no_pair = SIZE_MAX;

/// A sequence that is padded at the front to a given total length. Positions include the padding.
struct PaddedSequence {
  __device__ PaddedSequence(const Code* sequence, unsigned length, unsigned positions)
      : codes(sequence), padding(positions - length) {}

  __device__ unsigned code(const KernelParams& params, unsigned position) const {
    return position < padding ? gpu_pad_code : code_at(params, codes, position - padding);
  }
  __device__ unsigned residues_before(unsigned position) const { return max(position, padding) - padding; }

  const Code* codes;
  unsigned padding;
};
using TwoSequences = std::array<PaddedSequence, 2>;

/// The source of substitution scores for a list of unrelated pairs. Each lane looks every score up in the table.
template <unsigned Rows>
class TableLookup {
 public:
  using Work = PairList;
  struct Shared {};

  static constexpr std::size_t blocks_of(const PairList& list) { return (list.count + block_pairs - 1) / block_pairs; }

  __device__ static Pair pair_of(const PairList& list, std::size_t ticket, unsigned slot) {
    const std::size_t position = ticket * block_pairs + slot;
    return position < list.count ? list.pairs[position] : Pair{.index = no_pair};
  }

  __device__ TableLookup(const KernelParams& params, const ScoreTable& table, Shared& /*shared*/,
                         const TwoSequences& queries, unsigned first_position)
      : table_(table) {
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      const unsigned position = first_position + threadIdx.x % group_lanes * Rows + row;
      table_rows_[row] = (queries[0].code(params, position) | queries[1].code(params, position) << 16) * table_stride;
    }
  }

  __device__ std::array<unsigned, Rows> against(unsigned codes) const {
    std::array<unsigned, Rows> scores;
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      const unsigned entries = table_rows_[row] + codes;
      scores[row] = Int16x2Math::of(table_[entries & 0xFFFF], table_[entries >> 16]);
    }
    return scores;
  }

 private:
  const ScoreTable& table_;
  std::array<unsigned, Rows> table_rows_;
};

/// The source of substitution scores for a search. All pairs of a block have the same query, so the block builds a
/// query profile in shared memory. A lane reads the scores of four rows from it at once.
template <unsigned Rows>
class QueryProfile {
 public:
  using Work = SearchWork;
  /// The profile, by target code, quad and lane. The lanes of a group read different banks, whatever their codes.
  using Shared = std::array<uint2, std::size_t{codes_with_padding} * Rows / quad_rows * group_lanes>;

  static constexpr std::size_t blocks_of(const SearchWork& search) {
    return (search.target_count + block_pairs - 1) / block_pairs * search.query_count;
  }

  __device__ static Pair pair_of(const SearchWork& search, std::size_t ticket, unsigned slot) {
    const SearchSequence query = search.queries[ticket % search.query_count];
    const std::size_t first = query.first_target + ticket / search.query_count * block_pairs;
    if (first >= search.target_count) return {.index = no_pair};
    if (first + slot >= search.target_count) return {.query = query.codes, .rows = query.length, .index = no_pair};
    const SearchSequence target = search.targets[first + slot];
    return {query.codes, target.codes, query.length, target.length, query.index + target.index};
  }

  /// Builds the profile for one pass. All threads of the block must call it.
  __device__ QueryProfile(const KernelParams& params, const ScoreTable& table, Shared& profile,
                          const TwoSequences& queries, unsigned first_position)
      : own_(&profile[threadIdx.x % group_lanes]) {
    __syncthreads();  // other threads may still be reading the previous pass's profile
    for (unsigned entry = threadIdx.x; entry < profile.size(); entry += blockDim.x) {
      const unsigned position =
          first_position + entry % group_lanes * Rows + entry % entries_per_code / group_lanes * quad_rows;
      const auto score = [&](unsigned row) {
        return table[queries[0].code(params, position + row) * table_stride + entry / entries_per_code];
      };
      profile[entry] = {Int16x2Math::of(score(0), score(1)), Int16x2Math::of(score(2), score(3))};
    }
    __syncthreads();
  }

  __device__ std::array<unsigned, Rows> against(unsigned codes) const {
    constexpr unsigned low_halves = 0x5410;
    constexpr unsigned high_halves = 0x7632;
    std::array<unsigned, Rows> scores;
#pragma unroll
    for (unsigned row = 0; row < Rows; row += quad_rows) {
      const uint2 first = own_[(codes & 0xFFFF) * entries_per_code + row / quad_rows * group_lanes];
      const uint2 second = own_[(codes >> 16) * entries_per_code + row / quad_rows * group_lanes];
      scores[row] = __byte_perm(first.x, second.x, low_halves);
      scores[row + 1] = __byte_perm(first.x, second.x, high_halves);
      scores[row + 2] = __byte_perm(first.y, second.y, low_halves);
      scores[row + 3] = __byte_perm(first.y, second.y, high_halves);
    }
    return scores;
  }

 private:
  static constexpr unsigned entries_per_code = Rows / quad_rows * group_lanes;

  const uint2* own_;
};

/// The shared memory of one block of `score_packed`.
template <class Scores>
struct PackedShared {
  ScoreTable table;
  typename Scores::Shared for_scores;
  unsigned long long ticket;
};

__device__ inline unsigned max_in_warp(unsigned a, unsigned b) {
  const unsigned in_group = max(a, b);
  return max(in_group, __shfl_xor_sync(all_lanes, in_group, group_lanes));
}

/// Scores two pairs on one group of lanes. The group's last lane returns both scores, in the halves of the result.
template <unsigned Rows, class Scores>
__device__ unsigned score_two_pairs(const KernelParams& params, PackedShared<Scores>& shared, const Pair& first,
                                    const Pair& second, EdgeOf<unsigned>* pass_row) {
  constexpr unsigned pass_rows = group_lanes * Rows;
  const unsigned lane = threadIdx.x % group_lanes;
  const unsigned rows = (max(max_in_warp(first.rows, second.rows), 1U) + pass_rows - 1) / pass_rows * pass_rows;
  const unsigned columns = max_in_warp(first.columns, second.columns);
  const TwoSequences queries{{{first.query, first.rows, rows}, {second.query, second.rows, rows}}};
  const TwoSequences targets{{{first.target, first.columns, columns}, {second.target, second.columns, columns}}};
  const auto left = [&](unsigned position) {
    return Int16x2Math::of(params.left(queries[0].residues_before(position)),
                           params.left(queries[1].residues_before(position)));
  };
  const auto top = [&](unsigned position) {
    return Int16x2Math::of(params.top(targets[0].residues_before(position)),
                           params.top(targets[1].residues_before(position)));
  };

  LaneColumn<Int16x2Math, Rows> own(params);
  unsigned anywhere = 0;
  unsigned in_last_column = 0;
  unsigned in_last_row = 0;
  for (unsigned first_position = 0; first_position < rows; first_position += pass_rows) {
    const Scores scores(params, shared.table, shared.for_scores, queries, first_position);
    own.corner = left(first_position + lane * Rows);
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      own.cells[row] = left(first_position + lane * Rows + row + 1);
      own.deletions[row] = Int16x2Math::add(own.cells[row], own.minus_open);
    }
    in_last_row = own.cells[Rows - 1];

    const bool feeds_next_rows = lane == group_lanes - 1 && first_position + pass_rows < rows;
    EdgeOf<unsigned>* next_edge = pass_row;
    const auto fetch = [&](unsigned column) -> Carry<unsigned> {
      const unsigned codes = targets[0].code(params, column) | targets[1].code(params, column) << 16;
      if (first_position > 0) return {codes, pass_row[column]};
      return {codes, {top(column + 1), Int16x2Math::add(top(column + 1), own.minus_open)}};
    };
    sweep<group_lanes>(params, columns, fetch, [&](unsigned /*column*/, Carry<unsigned>& carry) {
      own.advance(carry.edge, scores.against(carry.code));
      anywhere = own.highest(anywhere);
      in_last_row = __vmaxs2(in_last_row, carry.edge.cell);
      if (feeds_next_rows) *next_edge++ = carry.edge;
    });
    in_last_column = own.highest(in_last_column);
    __syncwarp();
  }

  if (params.mode == Mode::global) return own.cells[Rows - 1];
  if (params.mode == Mode::infix) return in_last_row;
  unsigned best = params.mode == Mode::local ? anywhere : in_last_column;
  for (unsigned distance = 1; distance < group_lanes; distance *= 2) {
    best = __vmaxs2(best, __shfl_xor_sync(all_lanes, best, distance));
  }
  return __vmaxs2(best, in_last_row);
}

inline constexpr unsigned packed_threads = block_groups * group_lanes;

/// Each block takes `block_pairs` pairs at a time from `work`, and writes their scores to `result`.
template <unsigned Rows, class Scores>
__global__ void __launch_bounds__(packed_threads, 4)
    score_packed(const KernelParams params, const typename Scores::Work work, const PassRows pass_rows,
                 std::int32_t* result) {
  auto& shared = cuda::shared_memory<PackedShared<Scores>>();
  load_table(params, shared.table);
  const unsigned group = threadIdx.x / group_lanes;
  EdgeOf<unsigned>* pass_row = pass_rows.edges + std::size_t{blockIdx.x * block_groups + group} * pass_rows.columns;
  for (;;) {
    if (threadIdx.x == 0) shared.ticket = take_ticket(params);
    __syncthreads();
    const unsigned long long ticket = shared.ticket;
    __syncthreads();
    if (ticket >= Scores::blocks_of(work)) return;

    const Pair first = Scores::pair_of(work, ticket, 2 * group);
    const Pair second = Scores::pair_of(work, ticket, 2 * group + 1);
    const unsigned scores = score_two_pairs<Rows>(params, shared, first, second, pass_row);
    if (threadIdx.x % group_lanes != group_lanes - 1) continue;
    if (first.index != no_pair) result[first.index] = static_cast<std::int16_t>(scores);
    if (second.index != no_pair) result[second.index] = static_cast<std::int16_t>(scores >> 16);
  }
}

}  // namespace yoke::align::kernels::gpu
