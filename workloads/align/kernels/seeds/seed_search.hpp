#pragma once

// Finds reads in a genome, by scoring only the windows around clusters of their seeds.
//
// An attempt finds every alignment up to some loss; see seed_rule.hpp. If the best score that it finds makes all
// alignments with a higher loss unnecessary, the query is proven. Otherwise the next attempt uses shorter seeds, which
// cover a higher loss but match more often by chance.

#include <cstddef>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/declarations.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// Longer queries get no seeds.
inline constexpr std::size_t max_seeded_length = 1 << 17;

constexpr std::size_t max_windows(std::size_t queries) { return 8 * queries + 4096; }
std::size_t seed_search_scratch_bytes(const Rules& rules, std::span<const SequenceRange> queries);

/// Does the work of `find_windows`, and returns how many of `windows` it has filled.
std::size_t search_by_seeds(const Rules& rules, SequenceList queries, SequenceList targets,
                            std::span<const Threshold> thresholds, Team& team, Arena arena, std::span<Window> windows);

}  // namespace yoke::align::kernels
