#pragma once

// Upper bounds on local scores, at half the operations of the scores themselves.
//
// Gotoh's recurrence keeps two gap states for each cell. Here a group of four neighbouring columns shares them:
//
//     h[c]   = H[row above][c - 1] + score(row, c)            for each column c of the group
//     opened = max(h) - open
//     gap    = max(opened, from the left, from above)
//     H[c]   = max(h[c], gap)
//     to the row below:           max(opened, gap - extend)
//     to the group on the right:  max(opened, from the left - 4 * extend, 0)
//
// The highest h is never below the local score. Take an optimal alignment, which begins and ends with a pair of
// residues, and put each deletion before an insertion that it touches, which changes no cost. Its pairs are steps along
// h. A deletion that ends n groups to the right has more than 4 (n - 1) residues, and is charged for no more than that.
// An insertion is charged in full, or only for its extension if it follows a deletion. So the alignment is a path of
// this recurrence with at least its own score.

#include <cstdint>
#include <span>

#include "kernels/arena.hpp"
#include "kernels/declarations.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The bound of a pair about which nothing is known, for example because it overflowed its 8-bit lane.
inline constexpr std::int32_t no_bound = INT32_MAX;
/// The number of columns that share their gap states. More save few operations, and loosen the bound quickly.
inline constexpr std::size_t group_columns = 4;

/// Whether the mode is local, and the scores and gap costs leave an 8-bit lane a useful range.
bool can_bound(const Rules& rules);

/// Writes a bound for each query against each target to `bounds`, with one row for each query. It is `no_bound` unless
/// `can_bound(rules)` and the query is at most `max_lane_query_length` long.
///
/// Each SIMD lane takes one target after another in the order given, so the longest should come first.
void find_upper_bounds(const Rules& rules, SequenceList queries, SequenceList targets, const Team& team, Arena arena,
                       std::span<std::int32_t> bounds);

std::size_t upper_bound_scratch_bytes(const Rules& rules, std::size_t longest_query);

}  // namespace yoke::align::kernels
