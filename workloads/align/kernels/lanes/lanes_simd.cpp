// The lanes kernel: Gotoh's recurrence with a different pair in each SIMD lane. Highway compiles this file once for
// each instruction set.

#include <algorithm>
#include <limits>
#include <type_traits>

#include "kernels/lanes/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lanes/lanes_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes/lane_scores-inl.hpp"
#include "kernels/lanes/peak_tracker-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

/// Returns the lane value that represents a score of zero. Local scores are biased to use the negative range too.
template <class T>
std::int32_t stored_zero(const Rules& rules) {
  return rules.mode == Mode::local ? std::numeric_limits<T>::min() + rules.undershoot() : 0;
}

/// Returns the highest safe lane value. As long as no cell is stored higher, no sum has overflowed.
template <class T>
std::int32_t stored_limit(const Rules& rules) {
  return std::numeric_limits<T>::max() - rules.highest;
}

/// Computes one batch of pairs in lanes of type `T`, with substitution scores from `Scores`.
///
/// Shorter sequences are padded. Padding neither raises nor lowers the best local or semiglobal score.
template <class T, class Scores, bool Local>
class LaneBatch {
 public:
  static LaneRecord run(const Rules& rules, std::span<LanePair> pairs, Recording recording, const Team& team,
                        Arena arena) {
    std::size_t rows = 0;
    for (const LanePair& pair : pairs) rows = std::max(rows, pair.query.size());
    LaneBatch batch(rules, pairs, rows, arena);
    Scores scores(rules, pairs, rows, arena);
    auto* codes = arena.take<std::int8_t>(block_bytes * byte_lanes);
    void* const record = arena.take(record_bytes(recording, pairs, rows));

    for (std::size_t column = 0; batch.has_work(); batch.refill(column += block_bytes)) {
      team.throw_if_cancelled();
      take_codes(batch.targets_, codes);
      for (std::size_t at = column; at < std::min(column + block_bytes, batch.end_column_); at += pass_columns) {
        const std::int8_t* pass_codes = codes + (at - column) * byte_lanes;
        if (recording == Recording::nothing) batch.pass<Recording::nothing>(scores, at, pass_codes, record);
        if (recording == Recording::cells) batch.pass<Recording::cells>(scores, at, pass_codes, record);
        if constexpr (Local && std::is_same_v<Scores, ProfileScores<T>>) {
          if (recording == Recording::peaks) batch.pass<Recording::peaks>(scores, at, pass_codes, record);
        }
        batch.note_improvements(at + pass_columns);
      }
    }
    batch.finish();
    return {record, sizeof(T), lanes, LaneRecord::stride(rows), batch.zero_, pass_columns};
  }

 private:
  static constexpr std::size_t lanes = lanes_of<T>;

  LaneBatch(const Rules& rules, std::span<LanePair> pairs, std::size_t rows, Arena& arena)
      : rules_(rules),
        waiting_(pairs),
        rows_(rows),
        zero_(stored_zero<T>(rules)),
        column_(arena.take<T>(2 * rows * lanes)) {
    for (std::size_t lane = 0; lane < lanes && !waiting_.empty(); ++lane) start_next_pair(lane, 0);
    restart(hn::FirstN(Tag<T>(), lanes));
  }

  static std::size_t record_bytes(Recording recording, std::span<const LanePair> pairs, std::size_t rows) {
    if (recording == Recording::nothing) return 0;
    std::size_t longest = 0;
    std::size_t total = 0;
    for (const LanePair& pair : pairs) {
      longest = std::max(longest, pair.target.size());
      total += pair.target.size();
    }
    if (recording == Recording::peaks) return max_batch_columns(lanes, pairs.size(), total, longest) * max_lanes;
    return LaneRecord::stride(rows) * round_up(longest, pass_columns) * lanes * sizeof(T);
  }

  /// Returns where the peaks of the pass that starts at `column` are in the record.
  static std::size_t peaks_offset(std::size_t column) {
    static_assert(PeakTracker<T>::entries * sizeof(std::uint16_t) <= pass_columns * max_lanes);
    return column / pass_columns * PeakTracker<T>::entries;
  }

  void start_next_pair(std::size_t lane, std::size_t column) {
    pairs_[lane] = &waiting_.front();
    waiting_ = waiting_.subspan(1);
    targets_[lane] = pairs_[lane]->target;
    pairs_[lane]->record_offset = static_cast<std::uint32_t>(peaks_offset(column) + lane);
    first_column_[lane] = last_improvement_[lane] = static_cast<std::uint32_t>(column);
    end_column_ = std::max(end_column_, column + targets_[lane].size());
  }

  /// Resets the chosen lanes to the first column of the matrix.
  HWY_INLINE void restart(hn::Mask<Tag<T>> chosen) {
    const auto set = [chosen](T* vector, Vector<T> value) HWY_ATTR {
      hn::StoreU(hn::IfThenElse(chosen, value, hn::LoadU(Tag<T>(), vector)), Tag<T>(), vector);
    };
    const Vector<T> open = splat<T>(rules_.open);
    const Vector<T> slope = splat<T>(rules_.left(2) - rules_.left(1));
    Vector<T> left = splat<T>(zero_ + rules_.left(1));
    for (T *state = column_, *const end = state + 2 * rows_ * lanes; state < end; state += 2 * lanes) {
      set(state, left);
      set(state + lanes, hn::Sub(left, open));
      left = hn::Add(left, slope);
    }
    set(results_.data(), splat<T>(zero_ + rules_.left(rows_)));
    previous_results_ = results_;
  }

  /// Gives a waiting pair to each lane whose pair has finished or overflowed.
  void refill(std::size_t column) {
    std::array<T, lanes> refilled{};
    const std::size_t waited = waiting_.size();
    for (std::size_t lane = 0; lane < lanes && !waiting_.empty(); ++lane) {
      if (!targets_[lane].empty() && !overflowed(lane)) continue;
      deliver(lane);
      start_next_pair(lane, column);
      refilled[lane] = 1;
    }
    if (waiting_.size() < waited) restart(hn::Eq(hn::LoadU(Tag<T>(), refilled.data()), splat<T>(1)));
  }

  bool has_work() const {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (!targets_[lane].empty() && !overflowed(lane)) return true;
    }
    return false;
  }

  /// Returns the maximum of `value` and `floor`. If a port is spare, odd columns use it through a compare and a blend.
  static HWY_INLINE Vector<T> at_least(Vector<T> value, Vector<T> floor, std::size_t column) {
    if (!Scores::spare_port || column % 2 == 0) return hn::Max(value, floor);
    return hn::IfThenElse(hn::Gt(value, floor), value, floor);
  }

  /// Computes the next `pass_columns` columns from top to bottom. In the loop, `cell` is H, `deletion` is E and
  /// `insertion` is F.
  template <Recording Kept>
  HWY_NOINLINE void pass(Scores& scores, std::size_t first_column, const std::int8_t* codes, void* record) {
    const Tag<T> tag;
    const Vector<T> open = splat<T>(rules_.open);
    const Vector<T> extend = splat<T>(rules_.extend);
    const Vector<T> zero = splat<T>(zero_);
    const std::size_t stride = LaneRecord::stride(rows_) * lanes;
    scores.set_columns(codes);
    std::array<Vector<T>, pass_columns + 1> above;  // H in the row above, starting one column before the pass
    std::array<Vector<T>, pass_columns> insertion;
    for (std::size_t c = 0; c <= pass_columns; ++c) above[c] = Local ? zero : splat<T>(rules_.top(first_column + c));
    for (std::size_t c = 0; c < pass_columns; ++c) insertion[c] = hn::Sub(above[c + 1], open);

    Vector<T> best = hn::LoadU(tag, results_.data());
    T* HWY_RESTRICT state = column_;
    T* HWY_RESTRICT cells = Kept == Recording::cells ? static_cast<T*>(record) + first_column * stride : nullptr;
    const auto compute_row = [&](std::size_t row) HWY_ATTR {
      const typename Scores::Row query = scores.row(row);
      // Add each diagonal term one column early, so that the cell above can be overwritten in its register.
      Vector<T> next_diagonal = hn::Add(above[0], scores.score(query, 0));
      above[0] = hn::Load(tag, state);
      Vector<T> deletion = hn::Load(tag, state + lanes);
      HWY_UNROLL(max_pass_columns)
      for (std::size_t c = 0; c < pass_columns; ++c) {
        Vector<T> diagonal = next_diagonal;
        if (c + 1 < pass_columns) next_diagonal = hn::Add(above[c + 1], scores.score(query, c + 1));
        if constexpr (Local) {
          best = hn::Max(best, diagonal);  // an optimal local alignment never ends with a gap
          diagonal = at_least(diagonal, zero, c);
        }
        const Vector<T> cell = above[c + 1] = hn::Max(hn::Max(diagonal, insertion[c]), deletion);
        if constexpr (Kept == Recording::cells) hn::Store(cell, tag, cells + c * stride + row * lanes);
        const Vector<T> opened = hn::Sub(cell, open);
        deletion = hn::Max(hn::Sub(deletion, extend), opened);
        insertion[c] = hn::Max(hn::Sub(insertion[c], extend), opened);
      }
      hn::Store(above[pass_columns], tag, state);
      hn::Store(deletion, tag, state + lanes);
      state += 2 * lanes;
    };
    if constexpr (Kept == Recording::peaks) {
      PeakTracker<T> peaks(zero_);
      for (std::size_t row = 0, rows = rows_, block = PassPeaks::block_rows(rows); row < rows; peaks.add_block(best)) {
        best = zero;
        for (const std::size_t end = std::min(row + block, rows); row < end; ++row) compute_row(row);
      }
      best = hn::Max(peaks.finish(static_cast<std::uint16_t*>(record) + peaks_offset(first_column)),
                     hn::LoadU(tag, results_.data()));
    } else {
      for (std::size_t row = 0, rows = rows_; row < rows; ++row) compute_row(row);
    }
    if constexpr (!Local) {
      for (std::size_t c = 0; c < pass_columns; ++c) best = with_last_row(best, above[c + 1], codes + c * byte_lanes);
    }
    hn::StoreU(best, tag, results_.data());
  }

  /// Updates each lane's result with a cell of the matrix's last row.
  HWY_INLINE Vector<T> with_last_row(Vector<T> result, Vector<T> cell, const std::int8_t* codes) const {
    const Vector<T> updated = rules_.mode == Mode::global ? cell : hn::Max(result, cell);
    const auto padding = hn::Eq(load_widened<T>(codes), splat<T>(pad_code));
    // Padding carries a shorter target's last column diagonally to the last row or the last column.
    return rules_.mode == Mode::semiglobal ? updated : hn::IfThenElse(padding, result, updated);
  }

  /// Notes the column for each lane whose result changed in the last pass. This locates the end of its alignment.
  HWY_INLINE void note_improvements(std::size_t columns_done) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      last_improvement_[lane] = results_[lane] != previous_results_[lane] ? static_cast<std::uint32_t>(columns_done)
                                                                          : last_improvement_[lane];
    }
    previous_results_ = results_;
  }

  bool overflowed(std::size_t lane) const { return Local && results_[lane] > limit_; }

  void deliver(std::size_t lane) {
    LanePair& pair = *pairs_[lane];
    pair.score = overflowed(lane) ? no_score : results_[lane] - zero_;
    pair.end_limit =
        std::min(last_improvement_[lane] - first_column_[lane], static_cast<std::uint32_t>(pair.target.size()));
  }

  void finish() {
    Vector<T> best = hn::LoadU(Tag<T>(), results_.data());
    for (std::size_t row = 0; rules_.mode == Mode::semiglobal && row < rows_; ++row) {
      best = hn::Max(best, hn::Load(Tag<T>(), column_ + 2 * row * lanes));
    }
    hn::StoreU(best, Tag<T>(), results_.data());
    for (std::size_t lane = 0; lane < lanes && pairs_[lane]; ++lane) deliver(lane);
  }

  // These have one element for each lane. Column numbers count from the start of the batch, and may wrap around.
  std::array<T, lanes> results_{};
  std::array<T, lanes> previous_results_{};
  std::array<std::uint32_t, lanes> first_column_{};
  std::array<std::uint32_t, lanes> last_improvement_{};
  std::array<LanePair*, lanes> pairs_{};
  std::array<Codes, lanes> targets_{};  // the residues not yet consumed

  const Rules& rules_;
  std::span<LanePair> waiting_;
  std::size_t rows_;
  std::size_t end_column_ = 0;
  std::int32_t zero_;
  std::int32_t limit_ = stored_limit<T>(rules_);
  T* column_;  // for each row: H in the last column computed, and E for the next column
};

template <class T, bool Local>
LaneKernel kernel_of(const Rules& rules) {
  LaneKernel kernel{lanes_of<T>, stored_limit<T>(rules) - stored_zero<T>(rules)};
  if (kernel.highest_score < 4 * rules.highest + 1) return kernel;  // chance alone would overflow it
  if (rules.scores_fit_bytes()) kernel.with_one_query = LaneBatch<T, ProfileScores<T>, Local>::run;
  if (rules.has_neutral_code) kernel.with_many_queries = LaneBatch<T, MatchMismatchScores<T, Local, true>, Local>::run;
  if (rules.is_match_mismatch)
    kernel.with_many_queries = LaneBatch<T, MatchMismatchScores<T, Local, false>, Local>::run;
  return kernel;
}

LaneKernels choose_lane_kernels(const Rules& rules) {
  if (rules.mode != Mode::local) return {.wide = kernel_of<std::int16_t, false>(rules)};
  return {kernel_of<std::int8_t, true>(rules), kernel_of<std::int16_t, true>(rules)};
}

}  // namespace
}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::align::kernels {

HWY_EXPORT(choose_lane_kernels);

LaneKernels lane_kernels(const Rules& rules) { return HWY_DYNAMIC_DISPATCH(choose_lane_kernels)(rules); }

}  // namespace yoke::align::kernels
#endif
