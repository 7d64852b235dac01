#pragma once

// Guesses where a good alignment of a long pair lies, from a chain of exact matches.
//
// A sweep of a narrow band along that chain gives a score for pruning. The score never exceeds the optimum, whatever
// the chain is, so a poor guess costs only time.

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

class Guide {
 public:
  /// In a pair with a shorter sequence, a band is hardly smaller than the matrix.
  static constexpr std::size_t min_length = 2048;

  Guide(const Rules& rules, Codes query, Codes target, const Team& team, Arena& arena);

  static std::size_t scratch_bytes(std::size_t query_length);

  /// Whether the pair is similar enough for pruning to gain more than the guide's sweep costs.
  bool is_promising() const { return is_promising_; }
  /// Returns the diagonals on which the alignment probably crosses `rows`. The guide must be promising.
  Diagonals diagonals_in(IndexRange rows) const;

  /// A cell after which the sequences match exactly for some length.
  struct Anchor {
    std::uint32_t row = 0;
    std::uint32_t column = 0;

    std::int64_t diagonal() const { return std::int64_t{column} - row; }
  };

 private:
  std::span<Anchor> chain_;
  bool is_promising_ = false;
};

}  // namespace yoke::align::kernels
