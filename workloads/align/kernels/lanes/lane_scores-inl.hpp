// The two sources of substitution scores for the lanes kernel. This file is included once for each instruction set.

#if defined(YOKE_ALIGN_LANE_SCORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_LANE_SCORES_INL
#undef YOKE_ALIGN_LANE_SCORES_INL
#else
#define YOKE_ALIGN_LANE_SCORES_INL
#endif

#include <algorithm>
#include <cstring>

#include "kernels/lanes/lanes.hpp"
#include "kernels/simd_tools-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

/// The number of columns computed in one pass down the query. It is the most whose state fits in the registers.
inline constexpr std::size_t pass_columns = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSSE3 ? 4 : max_pass_columns;
inline constexpr std::size_t byte_lanes = lanes_of<std::int8_t>;

/// Consumes the next 16 residues of each lane's sequence, and transposes them into 16 vectors of codes. A sequence that
/// has ended yields `pad_code`.
inline void take_codes(std::span<Codes> sequences, std::int8_t* vectors) {
  std::array<std::array<std::int8_t, block_bytes>, byte_lanes + 1> padded;
  std::array<const std::int8_t*, byte_lanes> rows;
  padded.back().fill(pad_code);
  rows.fill(padded.back().data());
  for (std::size_t lane = 0; lane < sequences.size(); ++lane) {
    Codes& rest = sequences[lane];
    if (rest.size() >= block_bytes) {
      rows[lane] = reinterpret_cast<const std::int8_t*>(rest.data());
      rest = rest.subspan(block_bytes);
    } else if (!rest.empty()) {
      padded[lane].fill(pad_code);
      std::memcpy(padded[lane].data(), rest.data(), rest.size());
      rows[lane] = padded[lane].data();
      rest = {};
    }
  }
  transpose(rows.data(), 0, vectors, byte_lanes);
}

/// Scores one query against a different target in each lane, through a score profile. For each column of a pass, the
/// profile has one vector of scores for each code that occurs in the query.
template <class T>
class ProfileScores {
 public:
  using Row = const std::int8_t*;
  /// Whether to compute some maxima by a compare and a blend. Intel's cores run a 512-bit maximum on only one port, and
  /// this score source leaves the other port idle.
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

/// Computes match and mismatch scores by comparing codes, which lets each lane have its own query. Padding in a target
/// scores zero, or as a mismatch in local mode. With `Neutral`, `neutral_code` scores zero, which costs one more
/// operation for each cell.
template <class T, bool Local, bool Neutral>
class MatchMismatchScores {
 public:
  using Row = Vector<T>;
  static constexpr bool spare_port = false;

  MatchMismatchScores(const Rules& rules, std::span<const LanePair> pairs, std::size_t rows, Arena& arena)
      : match_(splat<T>(rules.match())),
        mismatch_(splat<T>(rules.mismatch())),
        queries_(arena.take<std::int8_t>(round_up(rows, block_bytes) * byte_lanes)) {
    std::array<Codes, lanes_of<T>> queries;
    std::ranges::transform(pairs, queries.begin(), &LanePair::query);
    for (std::size_t row = 0; row < rows; row += block_bytes) take_codes(queries, queries_ + row * byte_lanes);
  }

  HWY_INLINE void set_columns(const std::int8_t* target_codes) {
    for (std::size_t c = 0; c < pass_columns; ++c) {
      const Vector<T> codes = load_widened<T>(target_codes + c * byte_lanes);
      const auto padding = hn::Eq(codes, splat<T>(pad_code));
      targets_[c] = hn::IfThenElse(padding, splat<T>(-1), codes);  // must not equal a query's padding
      mismatches_[c] = hn::IfThenZeroElse(padding, mismatch_);
      if constexpr (Neutral) mismatches_[c] = hn::IfThenZeroElse(hn::Eq(codes, splat<T>(neutral_code)), mismatches_[c]);
    }
  }
  HWY_INLINE Row row(std::size_t index) const { return load_widened<T>(queries_ + index * byte_lanes); }
  HWY_INLINE Vector<T> score(Row row, std::size_t column) const {
    const Vector<T> scores =
        hn::IfThenElse(hn::Eq(row, targets_[column]), match_, Local && !Neutral ? mismatch_ : mismatches_[column]);
    return Neutral ? hn::IfThenZeroElse(hn::Eq(row, splat<T>(neutral_code)), scores) : scores;
  }

 private:
  Vector<T> match_;
  Vector<T> mismatch_;
  std::array<Vector<T>, pass_columns> targets_;
  std::array<Vector<T>, pass_columns> mismatches_;
  std::int8_t* queries_;
};

}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
