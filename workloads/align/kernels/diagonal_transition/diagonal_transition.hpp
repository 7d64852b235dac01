#pragma once

// Global alignment of nearly identical sequences by diagonal transition (Ukkonen 1985, Myers 1986, and for affine gaps
// Marco-Sola et al. 2021). Its time grows with the square of the differences, and only linearly with the length.
//
// Every global alignment consumes both sequences whole. So scores can be turned into costs under which matches are
// free, and the same alignments are the best (Eizenga and Paten 2022). Such a cost never falls along a diagonal. It is
// therefore enough to know, for each cost, the furthest row that it reaches on each diagonal. That tells whether any
// cell has a given score, which is all that the traceback asks of a matrix.

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

class DiagonalTransition {
 public:
  /// Returns the memory that pairs up to these lengths can use, or 0 if the method does not apply to the rules.
  static std::size_t scratch_bytes(const Rules& rules, std::size_t query_length, std::size_t target_length);
  static bool applies_to(const Rules& rules);

  /// The method must apply to the rules. It uses all of `arena` for each pair.
  DiagonalTransition(const Rules& rules, const Team& team, Arena arena);

  /// Returns the pair's score. Returns `no_score` as soon as another kernel looks faster, or if the pair has a residue
  /// that is not scored by match and mismatch alone.
  std::int32_t score(Codes query, Codes target);
  /// Computes the alignment of the pair that was scored last, and reuses the storage of `alignment`.
  void trace(Codes query, Codes target, std::int32_t score, Alignment& alignment) const;

 private:
  /// The costs of a mismatch, of a gap's first residue and of each further one. Each stands for `unit / 2` of score.
  struct Costs {
    explicit Costs(const Rules& rules);

    std::int32_t unit;
    std::int32_t mismatch;
    std::int32_t open;
    std::int32_t extend;
  };
  /// The furthest rows that one cost reaches, by diagonal. Each array is null if no alignment has that cost and ending.
  struct Front {
    std::int32_t* rows = nullptr;        // by any alignment
    std::int32_t* deletions = nullptr;   // by one that ends with a deletion
    std::int32_t* insertions = nullptr;  // by one that ends with an insertion
    std::int32_t radius = 0;             // the diagonals from `-radius` to `radius` are reached
  };
  struct Limits;
  class Search;

  const Rules& rules_;
  const Team& team_;
  Arena arena_;
  Costs costs_;
  std::span<Front> fronts_;  // by cost
};

}  // namespace yoke::align::kernels
