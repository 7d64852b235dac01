#include "kernels/batch.hpp"

#include <algorithm>

#include "kernels/cancellable.hpp"
#include "kernels/lanes/lane_batcher.hpp"

namespace yoke::align::kernels {
namespace {

/// The most memory for recording the cells of pairs in lanes. It is enough for pairs of 500 x 500, and the wavefront
/// kernel traces larger ones as fast.
constexpr std::size_t max_record_bytes = std::size_t{16} << 20;
/// If a target is more than this many times as long as its query, the alignment is located before it is traced.
constexpr std::size_t long_target_factor = 4;

/// Returns the scratch memory for a batch. The wavefront kernel must have enough for any of the pairs. The lanes kernel
/// adapts to the memory that it gets, so its share is capped.
std::size_t scratch_bytes(const Rules& rules, const BatchShape& shape, bool tracing) {
  const Wavefront wavefront(rules);
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t needed = 0;
  for (const auto [query, target] : shape.largest) {
    rows = std::max(rows, std::min(query, max_lane_query_length));
    columns = std::max(columns, std::min(target, long_target_factor * query + 64));
    needed = std::max(
        needed, tracing ? wavefront.trace_scratch_bytes(query, target) : wavefront.score_scratch_bytes(query, target));
  }
  if (shape.pairs < 2) return needed;
  return std::max(
      needed, std::min({lane_scratch_bytes(rows, tracing ? columns : 0), max_record_bytes, rules.scratch_goal_bytes}));
}

/// Finds the cell where the alignment of a scored pair ends. `cell(row, column)` returns H.
template <class Cell>
EndCell find_end(const Rules& rules, const LanePair& pair, const Cell& cell) {
  const std::size_t rows = pair.query.size();
  const std::size_t columns = pair.target.size();
  if (rules.mode == Mode::global) return {pair.score, rows, columns};
  if (const EndCell boundary = best_boundary_end(rules, rows, columns); boundary.score == pair.score) return boundary;

  const bool located = rules.mode != Mode::semiglobal && pair.end_limit > max_pass_columns;
  for (std::size_t column = located ? pair.end_limit - max_pass_columns + 1 : 1; column <= columns; ++column) {
    const bool any_row = rules.mode == Mode::local || (rules.mode == Mode::semiglobal && column == columns);
    for (std::size_t row = any_row ? divide_up(pair.score, rules.highest) : rows; row <= rows; ++row) {
      if (cell(row, column) == pair.score) return {pair.score, row, column};
    }
  }
  throw std::logic_error("a lane's score is in none of its recorded cells");
}

/// Traces back the pair in `lane` through the H values that the lanes kernel has recorded.
template <class T>
void trace_lane(const Rules& rules, const LanePair& pair, const LaneRecord& record, std::size_t lane,
                Alignment& alignment) {
  const auto cell = [&rules, record, cells = static_cast<const T*>(record.cells) + lane](std::size_t row,
                                                                                         std::size_t column) {
    if (row == 0 || column == 0) return rules.left(row) + rules.top(column);
    return std::int64_t{cells[((column - 1) * record.column_stride + row - 1) * record.lanes]} - record.zero;
  };
  TracebackPath path(rules, pair.query, pair.target, find_end(rules, pair, cell), alignment);
  path.follow(cell);
  path.finish();
}

/// Returns the part of a scored pair's target that contains every optimal alignment with the end that was found. A
/// traceback in that window gives the same result as in the whole target.
Codes target_window(const Rules& rules, const LanePair& pair) {
  const std::size_t rows = pair.query.size();
  const std::size_t max_deleted = (static_cast<std::int64_t>(rows) * rules.highest - pair.score) / rules.extend;
  const std::size_t length = std::min<std::size_t>(rows + max_deleted + max_pass_columns + 1, pair.end_limit);
  return pair.target.first(pair.end_limit).last(length);
}

/// Scores the pairs that have long targets, and cuts each such target down to the window that holds its alignment.
void narrow_targets(const Rules& rules, std::span<LanePair> pairs, const Team& team, Arena arena) {
  if (rules.mode == Mode::global || rules.mode == Mode::semiglobal || rules.extend == 0) return;
  const auto has_long_target = [&team](const LanePair& pair) {
    team.throw_if_cancelled();
    return pair.target.size() > long_target_factor * pair.query.size();
  };
  const std::span<LanePair> longer(pairs.begin(), std::partition(pairs.begin(), pairs.end(), has_long_target));
  sort_for_lanes(rules, longer, team);
  const std::span<LanePair> scored = longer.subspan(LaneBatcher(rules, team, arena).run(longer).size());
  cancellable_for(team, scored.size(), [&](std::size_t i) {
    scored[i] = {scored[i].query, target_window(rules, scored[i]), scored[i].index};
  });
}

}  // namespace

void score_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena) {
  const Wavefront wavefront(rules);
  for (LanePair& pair : LaneBatcher(rules, team, arena).run(pairs)) {
    team.throw_if_cancelled();
    pair.score = wavefront.score(pair.query, pair.target, team, arena);
  }
}

void trace_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena, const TakeAlignment& take) {
  const auto** const target_starts = arena.take<const Code*>(pairs.size());
  cancellable_for(team, pairs.size(), [&](std::size_t i) { target_starts[pairs[i].index] = pairs[i].target.data(); });
  narrow_targets(rules, pairs, team, arena);
  sort_for_lanes(rules, pairs, team);

  Alignment alignment;
  const auto deliver = [&](const LanePair& pair) {
    team.throw_if_cancelled();
    const auto skipped = static_cast<std::uint32_t>(pair.target.data() - target_starts[pair.index]);
    alignment.target_begin += skipped;
    alignment.target_end += skipped;
    take(pair.index, alignment);
  };
  const LaneBatcher recording(
      rules, team, arena, [&](const LanePair& pair, const LaneRecord& record, std::size_t lane) {
        (record.lane_bytes == 1 ? trace_lane<std::int8_t> : trace_lane<std::int16_t>)(rules, pair, record, lane,
                                                                                      alignment);
        deliver(pair);
      });
  const Wavefront wavefront(rules);
  for (const LanePair& pair : recording.run(pairs)) {
    wavefront.trace(pair.query, pair.target, team, arena, alignment);
    deliver(pair);
  }
}

void BatchShape::add(Pair pair) {
  const auto fits_within = [](Pair a, Pair b) {
    return a.query_length <= b.query_length && a.target_length <= b.target_length;
  };
  ++pairs;
  if (!largest.empty() && fits_within(pair, largest.back())) return;
  while (!largest.empty() && fits_within(largest.back(), pair)) largest.pop_back();
  largest.push_back(pair);
}

std::size_t score_batch_scratch_bytes(const Rules& rules, const BatchShape& shape) {
  return scratch_bytes(rules, shape, false);
}

std::size_t trace_batch_scratch_bytes(const Rules& rules, const BatchShape& shape) {
  return Arena::footprint(shape.pairs * sizeof(Code*)) + scratch_bytes(rules, shape, true);
}

}  // namespace yoke::align::kernels
