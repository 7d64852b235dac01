#include "kernels/upper_bound/upper_bound.hpp"

#include "kernels/cancellable.hpp"
#include "kernels/lanes/lanes.hpp"
#include "kernels/upper_bound/bound_lanes.hpp"

namespace yoke::align::kernels {
namespace {

/// Returns the most state vectors of queries that pass over the targets together, and so share the work of building the
/// score profiles. Their states should stay in the L2 cache.
std::size_t shared_state_vectors(const Rules& rules) {
  return std::min<std::size_t>(rules.scratch_goal_bytes / 2, 256 << 10) / max_lanes;
}

}  // namespace

bool can_bound(const Rules& rules) {
  return rules.mode == Mode::local && bound_lane_zero(rules) < 0 &&
         bound_lane_limit(rules) - bound_lane_zero(rules) > 4 * rules.highest;
}

void find_upper_bounds(const Rules& rules, SequenceList queries, SequenceList targets, const Team& team, Arena arena,
                       std::span<std::int32_t> bounds) {
  cancellable_fill(team, bounds.data(), bounds.size(), no_bound);
  if (!can_bound(rules)) return;
  for (std::size_t first = 0, end = 0; first < queries.size(); first = end) {
    team.throw_if_cancelled();
    std::size_t vectors = bound_state_vectors(queries[end++].size());
    if (queries[first].size() > max_lane_query_length) continue;
    for (; end < queries.size(); ++end) {
      vectors += bound_state_vectors(queries[end].size());
      if (vectors > shared_state_vectors(rules)) break;
    }
    bound_in_lanes(rules, {queries.codes, queries.ranges.subspan(first, end - first)}, targets, team, arena,
                   bounds.subspan(first * targets.size()));
  }
}

std::size_t upper_bound_scratch_bytes(const Rules& rules, std::size_t longest_query) {
  const std::size_t states =
      std::max(shared_state_vectors(rules), bound_state_vectors(std::min(longest_query, max_lane_query_length)));
  // A pass has a vector of target codes for each column, and one of scores for each column and query code.
  return max_lanes * (states + bound_pass_columns * (1 + code_count));
}

}  // namespace yoke::align::kernels
