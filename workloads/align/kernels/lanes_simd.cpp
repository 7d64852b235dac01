#include <algorithm>
#include <limits>

#include "kernels/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lanes_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lane_scores-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

/// What a lane stores for a score of zero.
template <class T>
std::int32_t stored_zero(const Rules& rules) {
  return rules.mode == Mode::local ? std::numeric_limits<T>::min() + rules.undershoot() : 0;
}

/// As long as no cell is stored higher, no sum has wrapped.
template <class T>
std::int32_t stored_limit(const Rules& rules) {
  return std::numeric_limits<T>::max() - rules.highest;
}

/// One batch of pairs. Padding lets no local or semiglobal score grow, and loses none.
template <class T, class Scores, bool Local>
class Batch {
 public:
  static LaneRecord run(const Rules& rules, std::span<LanePair> pairs, bool recording, const Team& team, Arena arena) {
    std::size_t rows = 0;
    std::size_t columns = 0;
    for (const LanePair& pair : pairs) {
      rows = std::max(rows, pair.query.size());
      columns = std::max(columns, pair.target.size());
    }
    Batch batch(rules, pairs, rows, arena);
    Scores scores(rules, pairs, rows, arena);
    auto* codes = arena.take<std::int8_t>(block_bytes * byte_lanes);
    const std::size_t stride = LaneRecord::stride(rows);
    T* record = recording ? arena.take<T>(stride * round_up(columns, pass_columns) * lanes) : nullptr;

    for (std::size_t column = 0; batch.has_work(); batch.refill(column += block_bytes)) {
      team.throw_if_cancelled();
      take_codes(batch.targets_, codes);
      for (std::size_t at = column; at < std::min(column + block_bytes, batch.end_column_); at += pass_columns) {
        const std::int8_t* pass_codes = codes + (at - column) * byte_lanes;
        if (recording) {
          batch.pass<true>(scores, at, pass_codes, record + at * stride * lanes);
        } else {
          batch.pass<false>(scores, at, pass_codes, nullptr);
        }
        batch.note_risen(at + pass_columns);
      }
    }
    batch.finish();
    return {record, sizeof(T), lanes, stride, batch.zero_};
  }

 private:
  static constexpr std::size_t lanes = lanes_of<T>;

  Batch(const Rules& rules, std::span<LanePair> pairs, std::size_t rows, Arena& arena)
      : rules_(rules),
        waiting_(pairs),
        rows_(rows),
        zero_(stored_zero<T>(rules)),
        column_(arena.take<T>(2 * rows * lanes)) {
    for (std::size_t lane = 0; lane < lanes && !waiting_.empty(); ++lane) admit(lane, 0);
    restart(hn::FirstN(Tag<T>(), lanes));
  }

  void admit(std::size_t lane, std::size_t column) {
    pairs_[lane] = &waiting_.front();
    waiting_ = waiting_.subspan(1);
    targets_[lane] = pairs_[lane]->target;
    first_column_[lane] = last_rise_[lane] = static_cast<std::uint32_t>(column);
    end_column_ = std::max(end_column_, column + targets_[lane].size());
  }

  /// Sets these lanes to the matrix's first column.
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
    noted_ = results_;
  }

  /// Gives lanes whose pair has ended or overflowed to waiting pairs.
  void refill(std::size_t column) {
    std::array<T, lanes> refilled{};
    const std::size_t waited = waiting_.size();
    for (std::size_t lane = 0; lane < lanes && !waiting_.empty(); ++lane) {
      if (!targets_[lane].empty() && !overflowed(lane)) continue;
      deliver(lane);
      admit(lane, column);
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

  static HWY_INLINE Vector<T> at_least(Vector<T> value, Vector<T> floor, std::size_t column) {
    if (!Scores::spare_port || column % 2 == 0) return hn::Max(value, floor);
    return hn::IfThenElse(hn::Gt(value, floor), value, floor);
  }

  template <bool Recording>
  HWY_NOINLINE void pass(Scores& scores, std::size_t first_column, const std::int8_t* codes, T* HWY_RESTRICT record) {
    const Tag<T> tag;
    const Vector<T> open = splat<T>(rules_.open);
    const Vector<T> extend = splat<T>(rules_.extend);
    const Vector<T> zero = splat<T>(zero_);
    const std::size_t stride = LaneRecord::stride(rows_) * lanes;
    scores.set_columns(codes);
    std::array<Vector<T>, pass_columns + 1> above;  // the row above, from one column before the first
    std::array<Vector<T>, pass_columns> insertion;
    for (std::size_t c = 0; c <= pass_columns; ++c) above[c] = Local ? zero : splat<T>(rules_.top(first_column + c));
    for (std::size_t c = 0; c < pass_columns; ++c) insertion[c] = hn::Sub(above[c + 1], open);

    Vector<T> best = hn::LoadU(tag, results_.data());
    T* HWY_RESTRICT state = column_;
    for (std::size_t row = 0, rows = rows_; row < rows; ++row, state += 2 * lanes) {
      const typename Scores::Row query = scores.row(row);
      // Each diagonal is summed one column early, so that the cell above can be overwritten in its register.
      Vector<T> next_diagonal = hn::Add(above[0], scores.score(query, 0));
      above[0] = hn::Load(tag, state);
      Vector<T> deletion = hn::Load(tag, state + lanes);
      HWY_UNROLL(max_pass_columns)
      for (std::size_t c = 0; c < pass_columns; ++c) {
        Vector<T> diagonal = next_diagonal;
        if (c + 1 < pass_columns) next_diagonal = hn::Add(above[c + 1], scores.score(query, c + 1));
        if constexpr (Local) {
          best = hn::Max(best, diagonal);  // no best alignment ends with a gap
          diagonal = at_least(diagonal, zero, c);
        }
        const Vector<T> cell = above[c + 1] = hn::Max(hn::Max(diagonal, insertion[c]), deletion);
        if constexpr (Recording) hn::Store(cell, tag, record + c * stride + row * lanes);
        const Vector<T> opened = hn::Sub(cell, open);
        deletion = hn::Max(hn::Sub(deletion, extend), opened);
        insertion[c] = hn::Max(hn::Sub(insertion[c], extend), opened);
      }
      hn::Store(above[pass_columns], tag, state);
      hn::Store(deletion, tag, state + lanes);
    }
    if constexpr (!Local) {
      for (std::size_t c = 0; c < pass_columns; ++c) best = with_last_row(best, above[c + 1], codes + c * byte_lanes);
    }
    hn::StoreU(best, tag, results_.data());
  }

  HWY_INLINE Vector<T> with_last_row(Vector<T> result, Vector<T> cell, const std::int8_t* codes) const {
    const Vector<T> updated = rules_.mode == Mode::global ? cell : hn::Max(result, cell);
    const auto padding = hn::Eq(load_widened<T>(codes), splat<T>(pad_code));
    // Padding carries a shorter target's last column diagonally to the last row or the last column.
    return rules_.mode == Mode::semiglobal ? updated : hn::IfThenElse(padding, result, updated);
  }

  HWY_INLINE void note_risen(std::size_t columns_done) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      last_rise_[lane] = results_[lane] != noted_[lane] ? static_cast<std::uint32_t>(columns_done) : last_rise_[lane];
    }
    noted_ = results_;
  }

  bool overflowed(std::size_t lane) const { return Local && results_[lane] > limit_; }

  void deliver(std::size_t lane) {
    LanePair& pair = *pairs_[lane];
    pair.score = overflowed(lane) ? no_score : results_[lane] - zero_;
    pair.end_limit = std::min(last_rise_[lane] - first_column_[lane], static_cast<std::uint32_t>(pair.target.size()));
  }

  void finish() {
    Vector<T> best = hn::LoadU(Tag<T>(), results_.data());
    for (std::size_t row = 0; rules_.mode == Mode::semiglobal && row < rows_; ++row) {
      best = hn::Max(best, hn::Load(Tag<T>(), column_ + 2 * row * lanes));
    }
    hn::StoreU(best, Tag<T>(), results_.data());
    for (std::size_t lane = 0; lane < lanes && pairs_[lane]; ++lane) deliver(lane);
  }

  // For each lane. Columns count from the batch's start, and may wrap.
  std::array<T, lanes> results_{};
  std::array<T, lanes> noted_{};
  std::array<std::uint32_t, lanes> first_column_{};
  std::array<std::uint32_t, lanes> last_rise_{};
  std::array<LanePair*, lanes> pairs_{};
  std::array<Codes, lanes> targets_{};  // what is left of them

  const Rules& rules_;
  std::span<LanePair> waiting_;
  std::size_t rows_;
  std::size_t end_column_ = 0;
  std::int32_t zero_;
  std::int32_t limit_ = stored_limit<T>(rules_);
  T* column_;  // for each row: its cell in the last column done, and the deletion that enters the next
};

template <class T, bool Local>
LaneKernel kernel_of(const Rules& rules) {
  LaneKernel kernel{lanes_of<T>, stored_limit<T>(rules) - stored_zero<T>(rules)};
  if (kernel.highest_score < 4 * rules.highest + 1) return kernel;  // chance alone would overflow it
  if (rules.scores_fit_bytes()) kernel.with_one_query = Batch<T, ProfileScores<T>, Local>::run;
  if (rules.by_comparison) kernel.with_many_queries = Batch<T, ComparedScores<T, Local>, Local>::run;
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
