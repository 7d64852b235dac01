#include "kernels/batch.hpp"

#include <algorithm>

namespace yoke::align::kernels {

BatchScorer::BatchScorer(const Rules& rules, bool one_query, Team& team, Arena arena)
    : rules_(rules),
      one_query_(one_query),
      lanes_(lane_kernels(rules, one_query)),
      wavefront_(rules),
      team_(team),
      arena_(arena) {}

std::size_t BatchScorer::scratch_bytes(const Rules& rules, std::size_t query_length, std::size_t target_length) {
  return std::max(std::min(lane_scratch_bytes(std::min(query_length, max_lane_query_length)), rules.scratch_goal_bytes),
                  Wavefront(rules).score_scratch_bytes(query_length, target_length));
}

void BatchScorer::score(std::span<LanePair> pairs) {
  for (const LaneKernel& kernel : {lanes_.narrow, lanes_.wide}) {
    if (kernel.score) pairs = score_with(kernel, pairs);
  }
  for (const LanePair& pair : pairs) score_alone(pair);
}

std::span<LanePair> BatchScorer::score_with(const LaneKernel& kernel, std::span<LanePair> pairs) {
  std::size_t left_over = 0;
  // Among related sequences most lanes overflow. Then trying is a waste, except for pairs too short to overflow.
  bool worth_trying = true;
  for (std::size_t next = 0; next < pairs.size();) {
    team_.throw_if_cancelled();
    const std::span<LanePair> batch = pairs.subspan(next, compatible(kernel, pairs.subspan(next)));
    const std::size_t alone = batch.empty() ? 1 : outliers(batch);
    if (alone > 0) {
      for (const LanePair& pair : pairs.subspan(next, alone)) score_alone(pair);
      next += alone;
      continue;
    }
    worth_trying = worth_trying || rules_.cell_bound(batch[0].query.size(), batch[0].target.size()) < UINT8_MAX;
    if (worth_trying) kernel.score(rules_, batch, arena_);
    const std::size_t before = left_over;
    for (const LanePair& pair : batch) {
      if (!worth_trying || *pair.score == overflowed) pairs[left_over++] = pair;
    }
    worth_trying = 4 * (left_over - before) < 3 * batch.size();
    next += batch.size();
  }
  return pairs.first(left_over);
}

std::size_t BatchScorer::compatible(const LaneKernel& kernel, std::span<const LanePair> pairs) const {
  std::size_t count = 0;
  for (const LanePair& pair : pairs.first(std::min(pairs.size(), kernel.lanes))) {
    if (pair.query.empty() || pair.target.empty() || pair.query.size() > max_lane_query_length) break;
    if (lane_scratch_bytes(pair.query.size()) > arena_.bytes_left()) break;
    if (rules_.mode != Mode::local) {
      const std::size_t padded_length = pair.target.size() + 16;
      if (pair.query.size() != pairs[0].query.size()) break;
      if (rules_.cell_bound(pair.query.size(), padded_length) >= max_wide_lane_cell) break;
    }
    ++count;
  }
  return count;
}

std::size_t BatchScorer::outliers(std::span<const LanePair> batch) const {
  const double per_cell = one_query_ ? 9 : 11;  // vector operations
  const double per_column = one_query_ ? 80 : 20;
  // Going from the last pair to the first: what lanes would cost for the pairs from here on, less their cost alone.
  std::size_t rows = 0;
  std::size_t columns = 0;
  double cost_alone = 0;
  double best_gain = 0;
  std::size_t best_count = batch.size();
  for (std::size_t count = batch.size(); count-- > 0;) {
    rows = std::max(rows, batch[count].query.size());
    columns = std::max(columns, batch[count].target.size());
    cost_alone += wavefront_.cost(batch[count].query.size(), batch[count].target.size());
    const double gain = cost_alone - (static_cast<double>(rows) * per_cell + per_column) * static_cast<double>(columns);
    if (gain <= best_gain) continue;
    best_gain = gain;
    best_count = count;
  }
  return best_count;
}

void BatchScorer::score_alone(const LanePair& pair) {
  *pair.score = wavefront_.score(pair.query, pair.target, team_, arena_);
}

}  // namespace yoke::align::kernels
