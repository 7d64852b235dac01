#include <algorithm>
#include <cstring>
#include <limits>

#include "kernels/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lanes_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/simd_tools-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

/// Columns computed in one pass down the query: as many as leave their state in registers.
constexpr std::size_t pass_columns = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSSE3 ? 4 : max_pass_columns;
constexpr std::size_t byte_lanes = lanes_of<std::int8_t>;

/// Writes residues [first, first + 16) of each pair's `side` as 16 vectors of codes, padded where a sequence has ended.
void gather_codes(std::span<const LanePair> pairs, Codes LanePair::*side, std::size_t first, std::int8_t* vectors) {
  std::array<std::array<std::int8_t, block_bytes>, byte_lanes + 1> padded;
  std::array<const std::int8_t*, byte_lanes> rows;
  padded.back().fill(pad_code);
  rows.fill(padded.back().data());
  for (std::size_t lane = 0; lane < pairs.size(); ++lane) {
    const Codes codes = pairs[lane].*side;
    if (first + block_bytes <= codes.size()) {
      rows[lane] = reinterpret_cast<const std::int8_t*>(&codes[first]);
    } else if (first < codes.size()) {
      padded[lane].fill(pad_code);
      std::memcpy(padded[lane].data(), &codes[first], codes.size() - first);
      rows[lane] = padded[lane].data();
    }
  }
  transpose(rows.data(), 0, vectors, byte_lanes);
}

/// Scores for one query against each lane's target: for each column, a vector for every code that the query has.
template <class T>
class ProfileScores {
 public:
  using Row = const std::int8_t*;
  /// Intel's cores take a 512-bit maximum on one port only, and these scores leave the other one idle.
  static constexpr bool spare_port = HWY_TARGET == HWY_AVX3 && sizeof(T) == 1;

  ProfileScores(const Rules& rules, std::span<const LanePair> pairs, std::size_t /*rows*/, Arena& arena)
      : rules_(rules), query_(pairs.front().query.data()), profile_(arena.take<std::int8_t>(code_count * row_bytes)) {
    for (const Code code : pairs.front().query) codes_present_ |= 1U << code;
  }

  HWY_INLINE void set_columns(const std::int8_t* target_codes) {
    const Tag<std::int8_t> tag;
    std::array<Vector<std::int8_t>, pass_columns> codes;
    for (std::size_t c = 0; c < pass_columns; ++c) codes[c] = hn::Load(tag, target_codes + c * byte_lanes);
    for (std::uint32_t rest = codes_present_; rest != 0; rest &= rest - 1) {
      const std::size_t code = hwy::Num0BitsBelowLS1Bit_Nonzero32(rest);
      for (std::size_t c = 0; c < pass_columns; ++c) {
        hn::Store(look_up(rules_.byte_scores[code], codes[c]), tag, profile_ + code * row_bytes + c * byte_lanes);
      }
    }
  }
  HWY_INLINE Row row(std::size_t index) const { return profile_ + query_[index] * row_bytes; }
  HWY_INLINE Vector<T> score(Row row, std::size_t column) const { return load_widened<T>(row + column * byte_lanes); }

 private:
  static constexpr std::size_t row_bytes = pass_columns * byte_lanes;

  const Rules& rules_;
  const Code* query_;
  std::int8_t* profile_;
  std::uint32_t codes_present_ = 0;
};

/// Match and mismatch scores for a different query in each lane.
template <class T>
class ComparedScores {
 public:
  using Row = Vector<T>;
  static constexpr bool spare_port = false;

  ComparedScores(const Rules& rules, std::span<const LanePair> pairs, std::size_t rows, Arena& arena)
      : match_(splat<T>(rules.match())),
        mismatch_(splat<T>(rules.mismatch())),
        queries_(arena.take<std::int8_t>(round_up(rows, block_bytes) * byte_lanes)) {
    for (std::size_t row = 0; row < rows; row += block_bytes) {
      gather_codes(pairs, &LanePair::query, row, queries_ + row * byte_lanes);
    }
  }

  HWY_INLINE void set_columns(const std::int8_t* target_codes) {
    for (std::size_t c = 0; c < pass_columns; ++c) {
      const Vector<T> codes = load_widened<T>(target_codes + c * byte_lanes);
      const auto padding = hn::Eq(codes, splat<T>(pad_code));
      targets_[c] = hn::IfThenElse(padding, splat<T>(-1), codes);  // unlike a query's padding
      mismatches_[c] = hn::IfThenZeroElse(padding, mismatch_);
    }
  }
  HWY_INLINE Row row(std::size_t index) const { return load_widened<T>(queries_ + index * byte_lanes); }
  HWY_INLINE Vector<T> score(Row row, std::size_t column) const {
    return hn::IfThenElse(hn::Eq(row, targets_[column]), match_, mismatches_[column]);
  }

 private:
  Vector<T> match_;
  Vector<T> mismatch_;
  std::array<Vector<T>, pass_columns> targets_;
  std::array<Vector<T>, pass_columns> mismatches_;
  std::int8_t* queries_;
};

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

/// One batch of pairs. Padding scores zero, which lets no local or semiglobal score grow and loses none.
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
    Batch batch(rules, rows, arena);
    Scores scores(rules, pairs, rows, arena);
    auto* codes = arena.take<std::int8_t>(block_bytes * byte_lanes);
    const std::size_t stride = LaneRecord::stride(rows);
    T* record = recording ? arena.take<T>(stride * round_up(columns, pass_columns) * lanes) : nullptr;

    for (std::size_t column = 0; column < columns; column += pass_columns) {
      if (column % block_bytes == 0) {
        if (Local && batch.all_overflowed(pairs.size())) break;
        team.throw_if_cancelled();
        gather_codes(pairs, &LanePair::target, column, codes);
      }
      const std::int8_t* pass_codes = codes + column % block_bytes * byte_lanes;
      if (recording) {
        batch.pass<true>(scores, column, pass_codes, record + column * stride * lanes);
      } else {
        batch.pass<false>(scores, column, pass_codes, nullptr);
      }
      batch.note_risen(column + pass_columns);
    }
    batch.deliver(pairs);
    return {record, sizeof(T), lanes, stride, batch.zero_};
  }

 private:
  static constexpr std::size_t lanes = lanes_of<T>;

  Batch(const Rules& rules, std::size_t rows, Arena& arena)
      : rules_(rules), rows_(rows), zero_(stored_zero<T>(rules)), column_(arena.take<T>(2 * rows * lanes)) {
    result_ = splat<T>(zero_ + rules.left(rows));
    hn::StoreU(result_, Tag<T>(), noted_.data());
    for (std::size_t row = 0; row < rows; ++row) {
      const std::int64_t left = zero_ + rules.left(row + 1);
      hn::Store(splat<T>(left), Tag<T>(), column_ + 2 * row * lanes);
      hn::Store(splat<T>(left - rules.open), Tag<T>(), column_ + (2 * row + 1) * lanes);
    }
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

    Vector<T> best = result_;
    T* HWY_RESTRICT state = column_;
    for (std::size_t row = 0, rows = rows_; row < rows; ++row, state += 2 * lanes) {
      const typename Scores::Row query = scores.row(row);
      Vector<T> cell = hn::Load(tag, state);
      Vector<T> deletion = hn::Load(tag, state + lanes);
      for (std::size_t c = 0; c < pass_columns; ++c) {
        Vector<T> diagonal = hn::Add(above[c], scores.score(query, c));
        if constexpr (Local) {
          best = hn::Max(best, diagonal);  // no best alignment ends with a gap
          diagonal = at_least(diagonal, zero, c);
        }
        above[c] = cell;
        cell = hn::Max(hn::Max(diagonal, insertion[c]), deletion);
        if constexpr (Recording) hn::Store(cell, tag, record + c * stride + row * lanes);
        const Vector<T> opened = hn::Sub(cell, open);
        deletion = hn::Max(hn::Sub(deletion, extend), opened);
        insertion[c] = hn::Max(hn::Sub(insertion[c], extend), opened);
      }
      above[pass_columns] = cell;
      hn::Store(cell, tag, state);
      hn::Store(deletion, tag, state + lanes);
    }
    result_ = best;
    if constexpr (!Local) {
      for (std::size_t c = 0; c < pass_columns; ++c) note_last_row(above[c + 1], codes + c * byte_lanes);
    }
  }

  HWY_INLINE void note_last_row(Vector<T> cell, const std::int8_t* codes) {
    const Vector<T> updated = rules_.mode == Mode::global ? cell : hn::Max(result_, cell);
    const auto padding = hn::Eq(load_widened<T>(codes), splat<T>(pad_code));
    // Padding carries a shorter target's last column diagonally to the last row or the last column.
    result_ = rules_.mode == Mode::semiglobal ? updated : hn::IfThenElse(padding, result_, updated);
  }

  HWY_INLINE void note_risen(std::size_t columns_done) {
    const std::array<T, lanes> before = noted_;
    hn::StoreU(result_, Tag<T>(), noted_.data());
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      last_rise_[lane] = noted_[lane] != before[lane] ? static_cast<std::uint32_t>(columns_done) : last_rise_[lane];
    }
  }

  bool all_overflowed(std::size_t pairs) const {
    const auto overflows = hn::Gt(result_, splat<T>(stored_limit<T>(rules_)));
    return hn::AllFalse(Tag<T>(), hn::AndNot(overflows, hn::FirstN(Tag<T>(), pairs)));
  }

  void deliver(std::span<LanePair> pairs) {
    for (std::size_t row = 0; rules_.mode == Mode::semiglobal && row < rows_; ++row) {
      result_ = hn::Max(result_, hn::Load(Tag<T>(), column_ + 2 * row * lanes));
    }
    hn::StoreU(result_, Tag<T>(), noted_.data());
    for (std::size_t lane = 0; lane < pairs.size(); ++lane) {
      pairs[lane].score = Local && noted_[lane] > stored_limit<T>(rules_) ? no_score : noted_[lane] - zero_;
      pairs[lane].end_limit = std::min(last_rise_[lane], static_cast<std::uint32_t>(pairs[lane].target.size()));
    }
  }

  Vector<T> result_;
  std::array<T, lanes> noted_{};
  std::array<std::uint32_t, lanes> last_rise_{};
  const Rules& rules_;
  std::size_t rows_;
  std::int32_t zero_;
  T* column_;  // for each row: its cell in the last column done, and the deletion that enters the next
};

template <class T, bool Local>
LaneKernel kernel_of(const Rules& rules) {
  LaneKernel kernel{lanes_of<T>, stored_limit<T>(rules) - stored_zero<T>(rules)};
  if (kernel.highest_score < 4 * rules.highest + 1) return kernel;  // chance alone would overflow it
  if (rules.scores_fit_bytes()) kernel.with_one_query = Batch<T, ProfileScores<T>, Local>::run;
  if (rules.by_comparison) kernel.with_many_queries = Batch<T, ComparedScores<T>, Local>::run;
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
