#pragma once

#include <cstdint>
#include <vector>

#include "kernels/program.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo {

/// An alignment's distinct columns (its site patterns), encoded for the kernels.
struct Patterns {
  /// Throws `BadInput` if the alignment's letters are not of `type`.
  Patterns(const Alignment& alignment, DataType type);

  /// Only `states`, `codes`, `tips` and `tiles` are filled in.
  kernels::ProgramShape shape;
  std::size_t count = 0;
  std::vector<std::uint32_t> pattern_of_site;
  /// For each ambiguity letter that occurs, a 1 or 0 for each state: whether the letter allows it.
  std::vector<double> state_sets;
  /// The empirical state frequencies. An ambiguous letter is divided among its states in proportion to these.
  std::vector<double> frequencies;
  /// The patterns' weights and the tips' codes, in the layout that `ProgramShape` describes.
  std::vector<std::byte> tile_data;
};

}  // namespace yoke::phylo
