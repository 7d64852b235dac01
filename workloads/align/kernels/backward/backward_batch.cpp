#include "kernels/backward/backward_batch.hpp"

#include <algorithm>

#include "kernels/backward/backward_traceback.hpp"
#include "kernels/cancellable.hpp"
#include "kernels/lanes/lane_batcher.hpp"

namespace yoke::align::kernels {
namespace {

/// The score of a pair that the traceback has given up. With `no_score`, the lanes kernel would score it again.
constexpr std::int32_t handed_over = -1;

/// Whether pairs with one query are many enough for the lanes kernel, and so large that recording their cells is
/// slower.
bool worth_tracing_backwards(std::span<const LanePair> pairs) {
  constexpr std::size_t min_mean_cells = 1 << 15;
  const std::size_t rows = pairs.front().query.size();
  if (pairs.size() < min_worthwhile_lanes || rows > max_lane_query_length) return false;
  std::size_t columns = 0;
  for (const LanePair& pair : pairs) columns += pair.target.size();
  return rows * (columns / pairs.size()) >= min_mean_cells;
}

/// Aligns pairs that have one query. Each pair that it leaves has a negative score afterwards.
void trace_one_query(const Rules& rules, std::span<LanePair> pairs, const Team& team, Arena arena,
                     const TakeAlignment& take) {
  const std::size_t bytes = BackwardTraceback::scratch_bytes(pairs.front().query.size(), arena.bytes_left() / 4);
  if (bytes > arena.bytes_left()) return;
  BackwardTraceback traceback(rules, pairs.front().query, Arena({arena.take(bytes), bytes}));
  Alignment alignment;
  sort_for_lanes(rules, pairs, team);
  LaneBatcher(rules, team, arena, Recording::peaks, [&](LanePair& pair, const LaneRecord& record) {
    team.throw_if_cancelled();
    if (traceback.trace(pair, PassPeaks(pair, record), alignment)) {
      take(pair.index, alignment);
    } else {
      pair.score = handed_over;
    }
  }).run(pairs);
}

}  // namespace

std::span<LanePair> trace_backwards(const Rules& rules, std::span<LanePair> pairs, const Team& team, Arena arena,
                                    const TakeAlignment& take) {
  if (!SuffixScores::supports(rules)) return pairs;
  std::size_t left_over = 0;
  std::size_t begin = 0;
  cancellable_for(team, pairs.size(), [&](std::size_t last) {
    if (last + 1 < pairs.size() && same_query(pairs[last], pairs[last + 1])) return;
    const std::span<LanePair> group = pairs.subspan(begin, last + 1 - begin);
    begin = last + 1;
    if (worth_tracing_backwards(group)) trace_one_query(rules, group, team, arena, take);
    for (const LanePair& pair : group) {
      if (pair.score >= 0) continue;
      pairs[left_over] = pair;
      pairs[left_over++].score = no_score;
    }
  });
  return pairs.first(left_over);
}

}  // namespace yoke::align::kernels
