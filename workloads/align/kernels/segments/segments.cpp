#include "kernels/segments/segments.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "kernels/lanes/lane_batcher.hpp"
#include "kernels/pruning/guide.hpp"

namespace yoke::align::kernels {
namespace {

/// A shorter target takes microseconds anyway.
constexpr std::size_t min_segmented_length = 1 << 15;
/// A longer query has enough strips for several threads, and may be pruned.
constexpr std::size_t max_segmented_query = Guide::min_length - 1;

bool can_segment(const Rules& rules, std::size_t target_length) {
  return (rules.mode == Mode::local || rules.mode == Mode::infix) && rules.extend > 0 &&
         target_length >= min_segmented_length;
}

/// The sizes of the segments for one length of query. A step is the distance between the starts of two segments.
struct SegmentSizes {
  SegmentSizes(const Rules& rules, std::size_t rows)
      : overlap(rows + 1 + (static_cast<std::int64_t>(rows) * rules.highest - rules.left(rows)) / rules.extend),
        min_step(overlap * (rows < short_query_length ? 2 : 16)),
        max_step(std::max<std::size_t>(32 * overlap, 4096)) {}

  std::size_t overlap;
  std::size_t min_step;  // a query that fills the strips gains only threads, so it can afford less overlap
  std::size_t max_step;
};

}  // namespace

bool gains_by_segments(const Rules& rules, std::size_t query_length, std::size_t target_length, std::size_t pairs,
                       unsigned threads) {
  if (!can_segment(rules, target_length) || query_length == 0 || query_length > max_segmented_query) return false;
  const std::size_t segments = target_length / SegmentSizes(rules, query_length).min_step;
  if (query_length >= short_query_length) return threads > 1 && segments > 1;
  return segments >= 8 * std::min(pairs, max_lanes);  // many pairs fill the lanes without any overlap
}

void narrow_to_best_segment(const Rules& rules, LanePair& pair, Team& team) {
  // A round is the segments that one thread scores together, as many as fill a vector.
  const SegmentSizes sizes(rules, pair.query.size());
  const std::size_t columns = pair.target.size();
  const std::size_t per_round = std::clamp<std::size_t>(columns / sizes.min_step / team.size(), 1, max_lanes);
  const std::size_t rounds = round_up(divide_up(columns, per_round * sizes.max_step), team.size());
  const std::size_t step = divide_up(columns, rounds * per_round);

  std::atomic<std::size_t> next_round = 0;
  std::mutex best_mutex;
  LanePair best{pair.query, pair.target.first(0), SIZE_MAX};
  const Wavefront wavefront(rules, Threads::one);
  team.run_with_helpers([&](unsigned member) {
    const Arena arena(team.scratch(member));
    const LaneBatcher lanes(rules, team, arena);
    for (std::size_t round = next_round++; round < rounds; round = next_round++) {
      std::array<LanePair, max_lanes> segments;
      std::size_t count = 0;
      for (std::size_t start = round * per_round * step; count < per_round && start < columns; start += step) {
        segments[count++] = {pair.query, pair.target.subspan(start, std::min(step + sizes.overlap, columns - start)),
                             start};
      }
      for (LanePair& segment : lanes.run(std::span(segments).first(count))) {
        segment.score = wavefront.score(segment.query, segment.target, pair.threshold.min_score, team, arena);
      }
      const std::scoped_lock guard(best_mutex);
      for (const LanePair& segment : std::span(segments).first(count)) {
        if (std::pair(segment.score, best.index) > std::pair(best.score, segment.index)) best = segment;
      }
    }
  });
  pair.target = best.target;
  pair.score = best.score;
}

SegmentNeeds::SegmentNeeds(const Rules& rules, std::size_t query_length, std::size_t target_length) {
  if (!can_segment(rules, target_length)) return;
  const std::size_t rows = std::min(query_length, max_segmented_query);
  const SegmentSizes sizes(rules, rows);
  const std::size_t columns = std::min(target_length, sizes.max_step + sizes.overlap);
  scratch_bytes_per_thread = std::max(Wavefront(rules).score_scratch_bytes(rows, columns),
                                      std::min(lane_scratch_bytes(rows, 0), rules.scratch_goal_bytes / 4));
  constexpr std::size_t min_cells_per_thread = 1 << 22;
  const std::size_t threads = std::min(rows * target_length / min_cells_per_thread, target_length / sizes.min_step);
  if (rows == query_length) useful_threads = static_cast<unsigned>(std::max<std::size_t>(threads, 1));
}

}  // namespace yoke::align::kernels
