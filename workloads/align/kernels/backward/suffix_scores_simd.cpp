// Computes suffix scores column by column, with neighbouring rows in the lanes of a vector. Highway compiles this file
// once for each instruction set.

#include <algorithm>
#include <cstring>

#include "kernels/backward/suffix_scores.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/backward/suffix_scores_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/simd_tools-inl.hpp"

#ifndef YOKE_ALIGN_SUFFIX_SWEEP
#define YOKE_ALIGN_SUFFIX_SWEEP
namespace yoke::align::kernels {
namespace {

/// The input and the memory of one backward sweep.
struct SuffixSweep {
  /// Returns the lowest suffix score that a cell of an optimal path can have in `column`, unless it is the path's end.
  std::int32_t needed(std::size_t column) const {
    if (column == 0) return score;
    const auto width = static_cast<std::uint32_t>(peaks.pass_columns());
    const auto position = static_cast<std::uint32_t>(column - 1);
    const std::int32_t by_deletion = carried[position / width] - extend * static_cast<std::int32_t>(position % width);
    return std::max(1, score - std::max(peaks.score(position / width), by_deletion));
  }

  const PassPeaks& peaks;
  const std::int16_t*
      carried;  // for each pass, a bound on what deletions from earlier passes bring to its first column
  std::int32_t score;
  std::int32_t extend;
  Codes target;
  IndexRange end_rows;     // these hold the end of the alignment, and the row above it
  IndexRange end_columns;  // these hold the end
  std::span<SuffixScores::Column> columns;
  std::span<std::int16_t> cells;
};

}  // namespace
}  // namespace yoke::align::kernels
#endif

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

using Suffixes = Vector<std::int16_t>;
constexpr std::size_t suffix_lanes = lanes_of<std::int16_t>;

void fill_suffix_profile(const Rules& rules, Codes query, const SuffixScores::QueryArrays& arrays) {
  const Tag<std::int8_t> tag;
  // The codes wait in the last row of the profile, which is written last.
  std::int8_t* const codes = arrays.profile + (code_count - 1) * arrays.stride;
  std::memset(codes, pad_code, arrays.stride);
  std::memcpy(codes, query.data(), query.size());
  for (std::size_t code = 0; code < code_count; ++code) {
    std::array<std::int8_t, table_codes> scores;
    for (std::size_t other = 0; other < table_codes; ++other) scores[other] = rules.byte_scores[other][code];
    for (std::size_t row = 0; row < arrays.stride; row += hn::Lanes(tag)) {
      hn::Store(look_up(scores, hn::Load(tag, codes + row)), tag, arrays.profile + code * arrays.stride + row);
    }
  }
}

/// Returns in each lane the maximum of that lane and all higher ones. No lane may be negative.
HWY_INLINE Suffixes running_maximum(Suffixes values) {
  const Tag<std::int16_t> tag;
  values = hn::Max(values, hn::ShiftRightLanes<1>(tag, values));
  values = hn::Max(values, hn::ShiftRightLanes<2>(tag, values));
  values = hn::Max(values, hn::ShiftRightLanes<4>(tag, values));
  // Those shifts stay inside 128-bit blocks. Each block now takes the maximum of each higher block.
  const Tag<std::int32_t> words;
  constexpr std::int32_t block_words = block_bytes / sizeof(std::int32_t);
  constexpr auto all_words = static_cast<std::int32_t>(lanes_of<std::int32_t>);
  const auto maxima = hn::BitCast(words, hn::Broadcast<0>(values));
  HWY_UNROLL(3)
  for (std::int32_t distance = block_words; distance < all_words; distance += block_words) {
    const auto sources = hn::Min(hn::Iota(words, distance), hn::Set(words, all_words - 1));
    const auto moved = hn::TableLookupLanes(maxima, hn::IndicesFromVec(words, sources));
    values = hn::Max(values, hn::BitCast(tag, hn::IfThenElseZero(hn::FirstN(words, all_words - distance), moved)));
  }
  return values;
}

/// Sweeps from the last column that may hold the end, until no cell is needed. Returns the number of columns that it
/// has computed, or 0 if the memory ran out.
std::size_t sweep_suffixes(const Rules& rules, const SuffixScores::QueryArrays& query, const SuffixSweep& sweep) {
  const Tag<std::int16_t> tag;
  const Suffixes none = hn::Zero(tag);
  const Suffixes open = splat<std::int16_t>(rules.open);
  const Suffixes extend = splat<std::int16_t>(rules.extend);
  const Suffixes whole_score = splat<std::int16_t>(SuffixScores::zero + sweep.score);
  // Adding `slope` turns the best insertion into a running maximum.
  const Suffixes vector_slope = splat<std::int16_t>(rules.extend * static_cast<std::int64_t>(suffix_lanes));
  const Suffixes slope = hn::Sub(vector_slope, hn::Mul(extend, hn::Iota(tag, 0)));
  const Suffixes slope_and_opening = hn::Add(slope, hn::Sub(open, extend));

  // All these rows are multiples of the lanes. Cells are stored from the end of their memory towards its start.
  const IndexRange end_rows{sweep.end_rows.begin / suffix_lanes * suffix_lanes,
                            round_up(sweep.end_rows.end, suffix_lanes)};
  IndexRange rows = end_rows;             // those that the next column must compute
  std::size_t previous_first = rows.end;  // the first row that the previous column has computed
  std::int16_t* const memory = sweep.cells.data();
  std::int16_t* cells = memory + sweep.cells.size();
  std::int16_t* const deletions = query.deletions;
  std::size_t count = 0;
  for (std::size_t column = sweep.end_columns.end; column-- > 0 && rows.begin < rows.end;) {
    if (count == sweep.columns.size() || static_cast<std::size_t>(cells - memory) < rows.end) return 0;
    const bool may_end = column >= sweep.end_columns.begin;
    const Suffixes floor = may_end ? splat<std::int16_t>(SuffixScores::zero) : none;
    const std::int32_t too_low = SuffixScores::zero + sweep.needed(column) - 1;
    const std::int8_t* const scores =
        query.profile + (column < sweep.target.size() ? sweep.target[column] : 0) * query.stride;
    const std::int16_t* const previous = cells;

    IndexRange live = may_end ? end_rows : IndexRange{SIZE_MAX, 0};
    Suffixes previous_below = none;
    Suffixes inserted = none;  // the best insertion from the vectors below, with `slope` added
    Suffixes best = none;
    bool crosses = false;  // whether a live cell lies right below the vector
    std::size_t row = rows.end;
    while (row > rows.begin || (crosses && row > 0)) {
      row -= suffix_lanes;
      const bool has_previous = row >= previous_first;
      const Suffixes beside = has_previous ? hn::Load(tag, previous + (row - previous_first)) : none;
      const Suffixes deletion = has_previous ? hn::Load(tag, deletions + row) : none;
      const Suffixes diagonal =
          hn::Add(shift_down<std::int16_t>(beside, previous_below), load_widened<std::int16_t>(scores + row));
      const Suffixes without_insertion = hn::Max(diagonal, hn::Max(deletion, floor));
      const Suffixes insertion = hn::Max(running_maximum(hn::Add(without_insertion, slope)), inserted);
      const Suffixes cell = hn::Max(without_insertion, hn::Sub(insertion, slope_and_opening));
      hn::Store(cell, tag, cells -= suffix_lanes);
      hn::Store(hn::Max(hn::Sub(deletion, extend), hn::Sub(cell, open)), tag, deletions + row);
      inserted = hn::Sub(hn::Set(tag, hn::GetLane(insertion)), vector_slope);
      previous_below = beside;
      best = hn::Max(best, cell);

      if (crosses || !hn::AllFalse(tag, hn::Gt(cell, splat<std::int16_t>(too_low)))) {
        live = {std::min(live.begin, row), std::max(live.end, row + suffix_lanes)};
      }
      crosses = hn::GetLane(cell) > too_low;
    }
    sweep.columns[count++] = {cells, static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(rows.end - row),
                              !hn::AllFalse(tag, hn::Eq(best, whole_score))};
    previous_first = row;
    rows = live;
  }
  return count;
}

}  // namespace
}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::align::kernels {

HWY_EXPORT(fill_suffix_profile);
HWY_EXPORT(sweep_suffixes);

SuffixScores::SuffixScores(const Rules& rules, Codes query, Arena arena)
    : rules_(rules),
      query_{padded_rows(query.size()), arena.take<std::int8_t>(code_count * padded_rows(query.size())),
             arena.take<std::int16_t>(padded_rows(query.size()))},
      arena_(arena) {
  HWY_DYNAMIC_DISPATCH(fill_suffix_profile)(rules, query, query_);
}

bool SuffixScores::compute(const LanePair& pair, const PassPeaks& peaks, std::size_t max_cells) {
  const std::size_t width = peaks.pass_columns();
  const std::size_t last_pass = (pair.end_limit - 1) / width;
  Arena arena = arena_;
  const std::size_t share_bytes = arena.bytes_left() / 4 / 64 * 64;
  if (pair.score > max_score || last_pass >= share_bytes / sizeof(std::int16_t)) return false;

  auto* const carried = arena.take<std::int16_t>(last_pass + 1);
  for (std::int32_t pass = 0, bound = 0; pass <= static_cast<std::int32_t>(last_pass); ++pass) {
    carried[pass] = static_cast<std::int16_t>(bound);
    bound = std::max(bound - rules_.extend * static_cast<std::int32_t>(width), peaks.score(pass) - rules_.extend);
  }
  const std::size_t max_columns = std::min<std::size_t>(pair.end_limit + 1, share_bytes / sizeof(Column));
  const std::span columns(arena.take<Column>(max_columns), max_columns);
  max_cells = std::min(max_cells, arena.bytes_left() / sizeof(std::int16_t)) / max_vector_rows * max_vector_rows;
  const IndexRange end_rows = peaks.rows(last_pass);
  const SuffixSweep sweep{.peaks = peaks,
                          .carried = carried,
                          .score = pair.score,
                          .extend = rules_.extend,
                          .target = pair.target,
                          .end_rows = {end_rows.begin, end_rows.end + 1},
                          .end_columns = {last_pass * width + 1, pair.end_limit + 1},
                          .columns = columns,
                          .cells = {arena.take<std::int16_t>(max_cells), max_cells}};
  const std::size_t count = HWY_DYNAMIC_DISPATCH(sweep_suffixes)(rules_, query_, sweep);
  columns_ = columns.data();
  computed_ = {sweep.end_columns.end - count, sweep.end_columns.end};
  return count > 0;
}

}  // namespace yoke::align::kernels
#endif
