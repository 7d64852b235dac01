// The plan and the CPU entry point of each alignment kernel. Arguments may come from any client, so the plans validate
// all sizes and ranges, and the entry points validate the residue codes.

#include <fmt/format.h>

#include <algorithm>

#include "kernels/batch.hpp"
#include "kernels/cancellable.hpp"
#include "kernels/implementations.hpp"
#include "kernels/lanes/lane_batcher.hpp"
#include "kernels/pruning/guide.hpp"
#include "kernels/score_matrix/score_matrix.hpp"
#include "kernels/seeds/seed_search.hpp"
#include "kernels/segments/segments.hpp"
#include "kernels/upper_bound/upper_bound.hpp"
#include "kernels/wavefront/sweep.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align::kernels {
namespace {

using Models = std::span<const Model>;
using SequenceRanges = std::span<const SequenceRange>;
using Thresholds = std::span<const Threshold>;

Rules rules_of(Models models) {
  if (models.size() != 1) throw InvalidArgument(fmt::format("takes one model, not {}", models.size()));
  return Rules(models[0]);
}

struct Lengths {
  std::size_t longest = 0;
  double total = 0;
};

Lengths check_ranges(Extent codes, SequenceRanges ranges) {
  Lengths lengths;
  for (const auto [offset, length] : ranges) {
    if (length > max_sequence_length || length > codes.size || offset > codes.size - length) {
      throw InvalidArgument(fmt::format("{} residues from {} do not lie within the {} given, or pass the limit of {}",
                                        length, offset, codes.size, max_sequence_length));
    }
    lengths.longest = std::max<std::size_t>(lengths.longest, length);
    lengths.total += static_cast<double>(length);
  }
  return lengths;
}

void check_score_range(const Rules& rules, std::size_t query_length, std::size_t target_length) {
  if (rules.cell_bound(query_length, target_length) <= max_cell_magnitude) return;
  throw InvalidArgument(
      fmt::format("{} against {} residues could score {}, and the limit is {}; scale the scores and gap costs down",
                  query_length, target_length, rules.cell_bound(query_length, target_length), max_cell_magnitude));
}

/// Checks that query i can be aligned with target i for every i, and returns the total number of cells.
double check_pairs(const Rules& rules, SequenceRanges queries, SequenceRanges targets) {
  if (queries.size() != targets.size()) {
    throw InvalidArgument(fmt::format("{} queries cannot be paired with {} targets", queries.size(), targets.size()));
  }
  double cells = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    check_score_range(rules, queries[i].length, targets[i].length);
    cells += static_cast<double>(queries[i].length) * static_cast<double>(targets[i].length);
  }
  return cells;
}

void check_thresholds(Thresholds thresholds, SequenceRanges queries) {
  if (thresholds.empty() || thresholds.size() == queries.size()) return;
  throw InvalidArgument(fmt::format("{} queries cannot have {} thresholds", queries.size(), thresholds.size()));
}

Threshold threshold_of(Thresholds thresholds, std::size_t query) {
  return thresholds.empty() ? Threshold() : thresholds[query];
}

/// Returns the part of a plan that the kernels share. A batch runs on one thread, because the host submits many
/// batches. A task gets more threads only if it has few pairs, or targets that can be cut into segments.
Plan plan_for(const Rules& rules, double cells, std::size_t pairs, Lengths queries, Lengths targets) {
  constexpr double operations_per_cell = 10;
  const unsigned in_wavefront =
      pairs < min_worthwhile_lanes ? Wavefront(rules).useful_threads(queries.longest, targets.longest) : 1;
  const SegmentNeeds segments(rules, queries.longest, targets.longest);
  const bool in_segments = gains_by_segments(rules, queries.longest, targets.longest, pairs, segments.useful_threads);
  return {.work = operations_per_cell * cells,
          .max_threads = std::max(in_wavefront, in_segments ? segments.useful_threads : 1),
          .scratch_bytes_per_thread = std::max(Sweeper::scratch_bytes_per_thread, segments.scratch_bytes_per_thread),
          .result_size = pairs};
}

Codes codes_at(Codes codes, SequenceRange range) { return codes.subspan(range.offset, range.length); }

/// Checks the residue codes, because they index tables. It checks the whole array in one pass, unless the task uses
/// only a part of it.
void check_codes(const Team& team, Codes codes, SequenceRanges ranges) {
  const SequenceRange whole{0, codes.size()};
  const bool uses_all = check_ranges({codes.size()}, ranges).total >= static_cast<double>(codes.size());
  Code highest = 0;
  for (const SequenceRange range : uses_all ? SequenceRanges(&whole, 1) : ranges) {
    const Codes used = codes_at(codes, range);
    cancellable_for(team, used.size(), [&](std::size_t i) { highest = std::max(highest, used[i]); });
  }
  check_code(highest);
}

template <auto Run, class Element>
void with_checked_codes(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                        SequenceRanges targets, Thresholds thresholds, Result<Element> result) {
  check_codes(team, query_codes, queries);
  check_codes(team, target_codes, targets);
  Run(team, models, query_codes, queries, target_codes, targets, thresholds, result);
}

/// How `score_all` maps its pairs to SIMD lanes. The side with more sequences, queries or targets, is spread across the
/// lanes where possible. Each sequence of the other side is then aligned with all of those in turn.
struct LaneArrangement {
  LaneArrangement(const Rules& rules, SequenceRanges queries, SequenceRanges targets) {
    const auto longest = [](SequenceRanges ranges) {
      return ranges.empty() ? 0 : std::ranges::max(ranges, {}, &SequenceRange::length).length;
    };
    // Lanes can have different row sequences only with match/mismatch scoring.
    const bool queries_are_rows = rules.mode == Mode::infix;  // infix mode cannot be transposed
    queries_across = queries.size() > targets.size() && (rules.compares_codes() || !queries_are_rows);
    const bool fills_lanes =
        targets.size() >= min_worthwhile_lanes || (!rules.compares_codes() && queries.size() >= min_worthwhile_lanes);
    if (!fills_lanes && std::min(longest(queries), longest(targets)) >= Guide::min_length) {
      queries_across = rows_across = true;  // so that the queries of a group are in one batch, and prune each other
    } else if (queries_are_rows) {
      rows_across = queries_across;
    } else if (rules.compares_codes()) {
      // One row sequence for all lanes is faster, unless it is so long that a column does not fit in the cache.
      const std::size_t single = longest(queries_across ? targets : queries);
      rows_across = single > max_lane_query_length && single > longest(queries_across ? queries : targets);
    }
  }

  /// Whether the targets, and not the queries, are the rows of the matrices.
  bool transposed() const { return queries_across != rows_across; }

  bool queries_across = false;  ///< The queries are spread across the lanes, and not the targets.
  bool rows_across = false;     ///< The sequences spread across the lanes are the rows, and not the columns.
};

Plan plan_score_all(Models models, Extent query_codes, SequenceRanges queries, Extent target_codes,
                    SequenceRanges targets, Thresholds thresholds) {
  const Rules rules = rules_of(models);
  Lengths rows = check_ranges(query_codes, queries);
  Lengths columns = check_ranges(target_codes, targets);
  check_score_range(rules, rows.longest, columns.longest);
  check_thresholds(thresholds, queries);
  const LaneArrangement arrangement(rules, queries, targets);
  if (arrangement.transposed()) std::swap(rows, columns);
  Plan plan = plan_for(rules, rows.total * columns.total, queries.size() * targets.size(), rows, columns);
  const std::size_t across = (arrangement.queries_across ? queries : targets).size();
  plan.scratch_bytes = 2 * Arena::footprint(across * sizeof(LanePair)) +
                       score_batch_scratch_bytes(rules, {across, {{rows.longest, columns.longest}}, 0});
  return plan;
}

void score_all_on_cpu(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                      SequenceRanges targets, Thresholds thresholds, Result<std::int32_t> result) {
  struct Side {
    Codes codes;
    SequenceRanges ranges;
    std::size_t stride;  // the distance in the result between two sequences of this side
  };
  Rules rules = rules_of(models);
  const LaneArrangement arrangement(rules, queries, targets);
  if (arrangement.transposed()) rules = rules.transposed();
  Side single{query_codes, queries, targets.size()};
  Side across{target_codes, targets, 1};
  if (arrangement.queries_across) std::swap(single, across);
  Codes LanePair::*single_role = &LanePair::query;
  Codes LanePair::*across_role = &LanePair::target;
  if (arrangement.rows_across) std::swap(single_role, across_role);

  Arena arena(team.scratch());
  const std::size_t count = across.ranges.size();
  const std::span<LanePair> sorted(arena.take<LanePair>(count), count);
  const std::span<LanePair> pairs(arena.take<LanePair>(count), count);
  cancellable_for(team, count, [&](std::size_t i) {
    sorted[i] = {.index = i};
    sorted[i].*across_role = codes_at(across.codes, across.ranges[i]);
    if (arrangement.queries_across) sorted[i].threshold = threshold_of(thresholds, i);
  });
  sort_for_lanes(rules, sorted, team);

  const std::span<std::int32_t> scores = result.elements();
  cancellable_for(team, single.ranges.size(), [&](std::size_t turn) {
    const Codes sequence = codes_at(single.codes, single.ranges[turn]);
    cancellable_for(team, count, [&](std::size_t i) {
      pairs[i] = sorted[i];
      pairs[i].*single_role = sequence;
      if (!arrangement.queries_across) pairs[i].threshold = {threshold_of(thresholds, turn).min_score};
    });
    score_batch(rules, pairs, team, arena);
    cancellable_for(team, count, [&](std::size_t i) {
      scores[turn * single.stride + pairs[i].index * across.stride] = pairs[i].score;
    });
  });
}

Plan plan_bound_all(Models models, Extent query_codes, SequenceRanges queries, Extent target_codes,
                    SequenceRanges targets, Thresholds /*thresholds*/) {
  constexpr double operations_per_cell = 5;
  const Lengths rows = check_ranges(query_codes, queries);
  return {.work = operations_per_cell * rows.total * check_ranges(target_codes, targets).total,
          .max_threads = 1,
          .scratch_bytes = upper_bound_scratch_bytes(rules_of(models), rows.longest),
          .result_size = queries.size() * targets.size()};
}

void bound_all_on_cpu(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                      SequenceRanges targets, Thresholds /*thresholds*/, Result<std::int32_t> result) {
  find_upper_bounds(rules_of(models), {query_codes, queries}, {target_codes, targets}, team, Arena(team.scratch()),
                    result.elements());
}

Plan plan_find_windows(Models models, Extent query_codes, SequenceRanges queries, Extent target_codes,
                       SequenceRanges targets, Thresholds thresholds) {
  const Rules rules = rules_of(models);
  const Lengths rows = check_ranges(query_codes, queries);
  const Lengths columns = check_ranges(target_codes, targets);
  check_score_range(rules, rows.longest, columns.longest);
  check_thresholds(thresholds, queries);
  constexpr double operations_per_residue = 2000;
  return {.work = operations_per_residue * (rows.total + columns.total),
          .max_threads = 1,
          .scratch_bytes = seed_search_scratch_bytes(rules, queries),
          .scratch_bytes_per_thread = SegmentNeeds(rules, rows.longest, columns.longest).scratch_bytes_per_thread,
          .result_size = max_windows(queries.size())};
}

void find_windows_on_cpu(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                         SequenceRanges targets, Thresholds thresholds, Result<Window> result) {
  result.shrink(search_by_seeds(rules_of(models), {query_codes, queries}, {target_codes, targets}, thresholds, team,
                                Arena(team.scratch()), result.elements()));
}

template <auto ScratchBytes>
Plan plan_pairs(Models models, Extent query_codes, SequenceRanges queries, Extent target_codes, SequenceRanges targets,
                Thresholds thresholds) {
  const Rules rules = rules_of(models);
  const Lengths rows = check_ranges(query_codes, queries);
  const Lengths columns = check_ranges(target_codes, targets);
  check_thresholds(thresholds, queries);
  Plan plan = plan_for(rules, check_pairs(rules, queries, targets), queries.size(), rows, columns);
  BatchShape shape;
  for (std::size_t i = 0; i < queries.size(); ++i) shape.add({queries[i].length, targets[i].length});
  plan.scratch_bytes = Arena::footprint(queries.size() * sizeof(LanePair)) + ScratchBytes(rules, shape);
  return plan;
}

std::span<LanePair> pairs_of(const Team& team, Codes query_codes, SequenceRanges queries, Codes target_codes,
                             SequenceRanges targets, Thresholds thresholds, Arena& arena) {
  const std::span<LanePair> pairs(arena.take<LanePair>(queries.size()), queries.size());
  cancellable_for(team, pairs.size(), [&](std::size_t i) {
    pairs[i] = {codes_at(query_codes, queries[i]), codes_at(target_codes, targets[i]), i};
    pairs[i].threshold = threshold_of(thresholds, i);
  });
  return pairs;
}

void score_pairs_on_cpu(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                        SequenceRanges targets, Thresholds thresholds, Result<std::int32_t> result) {
  const Rules rules = rules_of(models);
  Arena arena(team.scratch());
  const std::span<LanePair> pairs = pairs_of(team, query_codes, queries, target_codes, targets, thresholds, arena);
  sort_for_lanes(rules, pairs, team);
  score_batch(rules, pairs, team, arena);
  cancellable_for(team, pairs.size(), [&](std::size_t i) { result.elements()[pairs[i].index] = pairs[i].score; });
}

Plan plan_trace_pairs(Models models, Extent query_codes, SequenceRanges queries, Extent target_codes,
                      SequenceRanges targets, Thresholds thresholds) {
  Plan plan = plan_pairs<trace_batch_scratch_bytes>(models, query_codes, queries, target_codes, targets, thresholds);
  plan.shrinks_result = true;
  plan.result_size = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    plan.result_size += max_packed_words(queries[i].length, targets[i].length);
  }
  return plan;
}

void trace_pairs_on_cpu(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                        SequenceRanges targets, Thresholds thresholds, Result<std::uint32_t> result) {
  Arena arena(team.scratch());
  const std::span<LanePair> pairs = pairs_of(team, query_codes, queries, target_codes, targets, thresholds, arena);
  std::span<std::uint32_t> unused = result.elements();
  trace_batch(rules_of(models), pairs, team, arena,
              [&](std::size_t index, const Alignment& alignment) { pack(index, alignment, unused); });
  result.shrink(result.elements().size() - unused.size());
}

Plan plan_score_matrix(Models models, Extent query_codes, SequenceRanges queries, Extent target_codes,
                       SequenceRanges targets, Thresholds /*thresholds*/) {
  if (queries.size() != 1) throw InvalidArgument(fmt::format("takes one pair, not {}", queries.size()));
  const std::size_t rows = check_ranges(query_codes, queries).longest;
  const std::size_t columns = check_ranges(target_codes, targets).longest;
  constexpr double operations_per_cell = 300;  // on the scale of the SIMD kernels, which count 10
  return {.work = operations_per_cell * check_pairs(rules_of(models), queries, targets),
          .max_threads = static_cast<unsigned>(std::min(rows, columns) / 1024),
          .scratch_bytes = score_matrix_scratch_bytes(rows, columns),
          .result_size = (rows + 1) * (columns + 1)};
}

void score_matrix_on_cpu(Team& team, Models models, Codes query_codes, SequenceRanges queries, Codes target_codes,
                         SequenceRanges targets, Thresholds /*thresholds*/, Result<std::int32_t> result) {
  fill_score_matrix(rules_of(models), codes_at(query_codes, queries[0]), codes_at(target_codes, targets[0]), team,
                    Arena(team.scratch()), result.elements());
}

}  // namespace
}  // namespace yoke::align::kernels

void yoke::align::register_kernels(Registry& registry) {
  using namespace kernels;
  Implementations each{
      .score_all = {.plan = plan_score_all, .cpu = with_checked_codes<score_all_on_cpu, std::int32_t>},
      .bound_all = {.plan = plan_bound_all, .cpu = with_checked_codes<bound_all_on_cpu, std::int32_t>},
      .find_windows = {.plan = plan_find_windows, .cpu = with_checked_codes<find_windows_on_cpu, Window>},
      .score_pairs = {.plan = plan_pairs<score_batch_scratch_bytes>,
                      .cpu = with_checked_codes<score_pairs_on_cpu, std::int32_t>},
      .trace_pairs = {.plan = plan_trace_pairs, .cpu = with_checked_codes<trace_pairs_on_cpu, std::uint32_t>},
      .score_matrix = {.plan = plan_score_matrix, .cpu = with_checked_codes<score_matrix_on_cpu, std::int32_t>}};
  extend_to_gpus(each);
  registry.add(score_all, std::move(each.score_all));
  registry.add(bound_all, std::move(each.bound_all));
  registry.add(find_windows, std::move(each.find_windows));
  registry.add(score_pairs, std::move(each.score_pairs));
  registry.add(trace_pairs, std::move(each.trace_pairs));
  registry.add(kernels::score_matrix, std::move(each.score_matrix));
}
