#include "kernels/batch.hpp"

#include <algorithm>
#include <utility>

#include "kernels/backward/backward_batch.hpp"
#include "kernels/cancellable.hpp"
#include "kernels/diagonal_transition/diagonal_transition.hpp"
#include "kernels/lanes/lane_batcher.hpp"
#include "kernels/pruning/guide.hpp"
#include "kernels/segments/segments.hpp"

namespace yoke::align::kernels {
namespace {

/// The most memory for recording the cells of pairs in lanes. It is enough for pairs of 500 x 500, and the wavefront
/// kernel traces larger ones as fast.
constexpr std::size_t max_record_bytes = std::size_t{16} << 20;
/// If a target is more than this many times as long as its query, the alignment is located before it is traced.
constexpr std::size_t long_target_factor = 4;

/// Returns the scratch memory for a batch. The wavefront kernel must have enough for any of the pairs. The other
/// methods adapt to the memory that they get, so their share is capped.
std::size_t scratch_bytes(const Rules& rules, const BatchShape& shape, bool tracing) {
  const Wavefront wavefront(rules);
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t needed = 0;
  std::size_t wanted = 0;
  for (const auto [query, target] : shape.largest) {
    rows = std::max(rows, std::min(query, max_lane_query_length));
    columns = std::max(columns, std::min(target, long_target_factor * query + 64));
    needed = std::max(
        needed, tracing ? wavefront.trace_scratch_bytes(query, target) : wavefront.score_scratch_bytes(query, target));
    wanted = std::max(wanted, DiagonalTransition::scratch_bytes(rules, query, target));
  }
  // A few long pairs never share the lanes.
  if (shape.pairs >= min_worthwhile_lanes || (shape.pairs > 1 && shape.shortest_query < Guide::min_length))
    wanted = std::max(wanted, std::min(lane_scratch_bytes(rows, tracing ? columns : 0), max_record_bytes));
  return Arena::footprint(shape.pairs * sizeof(std::int32_t)) +
         std::max(needed, std::min(wanted, rules.scratch_goal_bytes));
}

/// Calls `finish` for each pair. Moves those for which it returns false to the front, in order, and returns them.
template <class Finish>
std::span<LanePair> unfinished_by(std::span<LanePair> pairs, const Team& team, const Finish& finish) {
  std::size_t count = 0;
  for (LanePair& pair : pairs) {
    team.throw_if_cancelled();
    if (!finish(pair)) std::swap(pairs[count++], pair);
  }
  return pairs.first(count);
}

/// Scores the pairs that are similar enough for diagonal transition, calls `scored` for each, and returns the others.
template <class Scored>
std::span<LanePair> run_diagonal_transition(const Rules& rules, std::span<LanePair> pairs, const Team& team,
                                            Arena arena, const Scored& scored) {
  if (!DiagonalTransition::applies_to(rules)) return pairs;
  DiagonalTransition method(rules, team, arena);
  // A failed attempt is lost time for a short pair, so ever more pairs are skipped while attempts keep failing.
  std::size_t failures = 0;
  std::size_t to_skip = 0;
  return unfinished_by(pairs, team, [&](LanePair& pair) {
    if (to_skip > 0 && pair.query.size() < Guide::min_length) return --to_skip, false;
    pair.score = method.score(pair.query, pair.target);
    if (pair.score == no_score) {
      ++failures;
      to_skip = failures < 3 ? 0 : std::min<std::size_t>(failures * failures / 4, 256);
      return false;
    }
    failures = 0;
    scored(pair, method);
    return true;
  });
}

/// Raises the `min_score` of the long pairs among `unscored` to the best score that their group is known to reach.
/// `all` has the batch's scored pairs too.
void raise_min_scores(const Wavefront& wavefront, std::span<LanePair> unscored, std::span<const LanePair> all,
                      Team& team, Arena arena) {
  const auto is_long = [](const LanePair& pair) {
    return std::min(pair.query.size(), pair.target.size()) >= Guide::min_length;
  };
  if (std::ranges::none_of(unscored, is_long)) return;
  auto* reached = arena.take<std::int32_t>(all.size());  // by group
  cancellable_fill(team, reached, all.size(), no_score);
  const auto note = [&](const LanePair& pair, std::int32_t score) {
    if (const std::size_t group = pair.threshold.group; group < all.size())
      reached[group] = std::max(reached[group], score);
  };
  for (const LanePair& pair : all) note(pair, pair.score);
  cancellable_for(team, unscored.size(), [&](std::size_t i) {
    LanePair& pair = unscored[i];
    const std::int32_t guided = wavefront.guided_score(pair.query, pair.target, team, arena);
    pair.threshold.min_score = std::max(pair.threshold.min_score, guided);
    note(pair, guided);
  });
  for (LanePair& pair : unscored) {
    Threshold& threshold = pair.threshold;
    if (threshold.group < all.size()) threshold.min_score = threshold.cut(reached[threshold.group]);
  }
}

/// Scores the pair in segments and returns true, if that is faster.
bool try_segments(const Rules& rules, LanePair& pair, std::size_t pairs, Team& team) {
  if (!gains_by_segments(rules, pair.query.size(), pair.target.size(), pairs, team.size())) return false;
  narrow_to_best_segment(rules, pair, team);
  return true;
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

/// Traces back a pair through the H values that the lanes kernel has recorded.
template <class T>
void trace_lane(const Rules& rules, const LanePair& pair, const LaneRecord& record, Alignment& alignment) {
  const auto cell = [&rules, record, cells = static_cast<const T*>(record.cells) + pair.record_offset](
                        std::size_t row, std::size_t column) {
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
    scored[i].target = target_window(rules, scored[i]);
    scored[i].score = no_score;
  });
}

}  // namespace

void score_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena) {
  const Wavefront wavefront(rules);
  std::span<LanePair> rest =
      run_diagonal_transition(rules, pairs, team, arena, [](const LanePair&, const DiagonalTransition&) {});
  raise_min_scores(wavefront, rest, pairs, team, arena);
  rest = unfinished_by(rest, team, [&](LanePair& pair) { return try_segments(rules, pair, pairs.size(), team); });
  for (LanePair& pair : LaneBatcher(rules, team, arena).run(rest)) {
    team.throw_if_cancelled();
    pair.score = wavefront.score(pair.query, pair.target, pair.threshold.min_score, team, arena);
  }
}

void trace_batch(const Rules& rules, std::span<LanePair> pairs, Team& team, Arena arena, const TakeAlignment& take) {
  const auto** const target_starts = arena.take<const Code*>(pairs.size());
  cancellable_for(team, pairs.size(), [&](std::size_t i) { target_starts[pairs[i].index] = pairs[i].target.data(); });
  Alignment alignment;
  const auto deliver = [&](const LanePair& pair) {
    team.throw_if_cancelled();
    const auto skipped = static_cast<std::uint32_t>(pair.target.data() - target_starts[pair.index]);
    alignment.target_begin += skipped;
    alignment.target_end += skipped;
    take(pair.index, alignment);
  };
  const Wavefront wavefront(rules);
  std::span<LanePair> rest =
      run_diagonal_transition(rules, pairs, team, arena, [&](const LanePair& pair, const DiagonalTransition& method) {
        method.trace(pair.query, pair.target, pair.score, alignment);
        deliver(pair);
      });
  raise_min_scores(wavefront, rest, pairs, team, arena);
  rest = trace_backwards(rules, rest, team, arena, take);
  cancellable_for(team, rest.size(), [&](std::size_t i) {
    LanePair& pair = rest[i];
    if (try_segments(rules, pair, pairs.size(), team))
      pair.threshold.min_score = std::max(pair.threshold.min_score, std::exchange(pair.score, no_score));
  });
  narrow_targets(rules, rest, team, arena);
  sort_for_lanes(rules, rest, team);

  const LaneBatcher recording(
      rules, team, arena, Recording::cells, [&](const LanePair& pair, const LaneRecord& record) {
        (record.lane_bytes == 1 ? trace_lane<std::int8_t> : trace_lane<std::int16_t>)(rules, pair, record, alignment);
        deliver(pair);
      });
  for (const LanePair& pair : recording.run(rest)) {
    wavefront.trace(pair.query, pair.target, pair.threshold.min_score, team, arena, alignment);
    deliver(pair);
  }
}

void BatchShape::add(Pair pair) {
  const auto fits_within = [](Pair a, Pair b) {
    return a.query_length <= b.query_length && a.target_length <= b.target_length;
  };
  ++pairs;
  shortest_query = std::min(shortest_query, pair.query_length);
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
