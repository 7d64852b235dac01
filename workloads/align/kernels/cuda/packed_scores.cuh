#pragma once

// Where the packed kernel gets its pairs and their substitution scores. The score table holds `PackedMath::score`s.

#include "kernels/cuda/device_helpers.cuh"
#include "kernels/cuda/packed_math.cuh"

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

  /// Returns the word that `against` takes for the codes of two targets.
  __device__ static unsigned key_of(unsigned first, unsigned second) { return first | second << 16; }

  __device__ std::array<unsigned, Rows> against(unsigned codes) const {
    std::array<unsigned, Rows> scores;
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
      const unsigned entries = table_rows_[row] + codes;
      scores[row] = PackedMath::pack(table_[entries & 0xFFFF], table_[entries >> 16]);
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
      : own_(reinterpret_cast<const std::byte*>(&profile[threadIdx.x % group_lanes])) {
    __syncthreads();  // other threads may still be reading the previous pass's profile
    for (unsigned entry = threadIdx.x; entry < profile.size(); entry += blockDim.x) {
      const unsigned position =
          first_position + entry % group_lanes * Rows + entry % entries_per_code / group_lanes * quad_rows;
      const auto score = [&](unsigned row) {
        return table[queries[0].code(params, position + row) * table_stride + entry / entries_per_code];
      };
      profile[entry] = {PackedMath::pack(score(0), score(1)), PackedMath::pack(score(2), score(3))};
    }
    __syncthreads();
  }

  /// Returns the byte offsets of the two targets' codes in the profile, which `against` takes.
  __device__ static unsigned key_of(unsigned first, unsigned second) {
    return (first | second << 16) * entries_per_code * unsigned{sizeof(uint2)};
  }

  __device__ std::array<unsigned, Rows> against(unsigned offsets) const {
    const auto* first_quads = reinterpret_cast<const uint2*>(own_ + (offsets & 0xFFFF));
    const auto* second_quads = reinterpret_cast<const uint2*>(own_ + (offsets >> 16));
    constexpr unsigned low_halves = 0x5410;
    constexpr unsigned high_halves = 0x7632;
    std::array<unsigned, Rows> scores;
#pragma unroll
    for (unsigned row = 0; row < Rows; row += quad_rows) {
      const uint2 first = first_quads[std::size_t{row / quad_rows} * group_lanes];
      const uint2 second = second_quads[std::size_t{row / quad_rows} * group_lanes];
      scores[row] = __byte_perm(first.x, second.x, low_halves);
      scores[row + 1] = __byte_perm(first.x, second.x, high_halves);
      scores[row + 2] = __byte_perm(first.y, second.y, low_halves);
      scores[row + 3] = __byte_perm(first.y, second.y, high_halves);
    }
    return scores;
  }

 private:
  static constexpr unsigned entries_per_code = Rows / quad_rows * group_lanes;

  const std::byte* own_;
};

}  // namespace yoke::align::kernels::gpu
