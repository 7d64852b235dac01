#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/program.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo {

/// An alignment's distinct columns (its site patterns), encoded for the kernels.
struct Patterns {
  /// Throws `BadInput` if the alignment's letters are not of `type`.
  Patterns(const Alignment& alignment, DataType type);

  /// Returns the data of one tile. Its pattern i has state i in each taxon with data, and the weight `own_weights[i]`.
  std::vector<std::byte> constant_tile(std::span<const double> own_weights) const;

  /// Only `states`, `codes`, `tips`, `tiles` and `last_tile_patterns` are filled in.
  kernels::ProgramShape shape;
  std::size_t count = 0;
  std::size_t sites = 0;
  std::vector<std::uint32_t> pattern_of_site;
  /// The number of sites that have each pattern, padded to whole tiles.
  std::vector<double> weights;
  /// For each ambiguity letter that occurs, a 1 or 0 for each state: whether the letter allows it.
  std::vector<double> state_sets;
  /// The empirical state frequencies. An ambiguous letter is divided among its states in proportion to these.
  std::vector<double> frequencies;
  /// The same as RAxML-NG counts them, which divides an ambiguous letter evenly.
  std::vector<double> evenly_shared_frequencies;
  /// For each taxon, whether it has any letter that is not missing data.
  std::vector<bool> has_data;
  /// The patterns' weights and the tips' codes, in the layout that `ProgramShape` describes.
  std::vector<std::byte> tile_data;
};

/// Throws `BadInput` unless the alignment has named sequences of one length, which is not 0.
void check_is_rectangular(const Alignment& alignment);

/// Returns the share of the sites with data at which all taxa have exactly one state in common.
double share_of_constant_sites(const Patterns& patterns);
/// Throws `BadInput` if at some site all taxa have a state in common, which +ASC rules out.
void check_no_constant_sites(const Patterns& patterns, const Alignment& alignment);

}  // namespace yoke::phylo
