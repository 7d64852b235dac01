// The three sources of substitution scores for the strip kernel. This file is included once for each instruction set.

#if defined(YOKE_ALIGN_STRIP_SCORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_STRIP_SCORES_INL
#undef YOKE_ALIGN_STRIP_SCORES_INL
#else
#define YOKE_ALIGN_STRIP_SCORES_INL
#endif

#include <algorithm>

#include "kernels/simd_tools-inl.hpp"
#include "kernels/wavefront/strip.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

// Each source is constructed from the query codes of one strip. The kernel calls `begin_block(column, blocks)` before
// each block, with the column where the block's top row starts and the number of blocks left. After that, `score(step,
// row, codes)` returns the vector of scores for one of each lane's rows.

/// Returns how many columns a row runs behind the top row of its strip. `index` counts by register and then by lane.
template <class T>
constexpr std::ptrdiff_t lag_of(std::size_t index) {
  return static_cast<std::ptrdiff_t>((lanes_of<T> - 1 - index % lanes_of<T>)*lane_groups +
                                     index / lanes_of<T> / group_rows);
}

/// Computes match and mismatch scores by comparing codes.
template <class T>
class StripMatchMismatch {
 public:
  StripMatchMismatch(const StripPair& pair, const T* query)
      : match_(splat<T>(pair.rules.match())), mismatch_(splat<T>(pair.rules.mismatch())), query_(query) {}

  HWY_INLINE void begin_block(std::ptrdiff_t /*column*/, std::size_t /*blocks*/) {}
  HWY_INLINE Vector<T> score(std::size_t /*step*/, std::size_t row, Vector<T> target_codes) const {
    return hn::IfThenElse(hn::Eq(hn::Load(Tag<T>(), query_ + row * lanes_of<T>), target_codes), match_, mismatch_);
  }

 private:
  Vector<T> match_;
  Vector<T> mismatch_;
  const T* query_;
};

/// Takes scores from a substitution matrix whose entries fit in bytes.
///
/// Both the query code and the target code differ between lanes, so no shuffle can look the scores up. But the scores
/// along one row are consecutive in the target's profile, and transposing those runs gives the vectors.
template <class T>
class StripProfile {
 public:
  StripProfile(const StripPair& pair, const T* query) : pair_(pair) {
    for (std::size_t index = 0; index < rows; ++index) {
      const auto code = static_cast<Code>(query[index]);
      codes_present_ |= 1U << code;
      profile_rows_[index] = profile_[code].data() + skew - lag_of<T>(index);
    }
  }

  HWY_INLINE void begin_block(std::ptrdiff_t column, std::size_t blocks) {
    if (used_ == available_) build_profile(column, std::min(blocks * block_steps, profile_steps));
    for (std::size_t index = 0; index < rows; index += byte_lanes) {
      transpose(&profile_rows_[index], used_, &scores_[index], rows);
    }
    used_ += block_steps;
  }
  HWY_INLINE Vector<T> score(std::size_t step, std::size_t row, Vector<T> /*target_codes*/) const {
    return load_widened<T>(&scores_[step * rows + row * lanes_of<T>]);
  }

 private:
  static constexpr std::size_t byte_lanes = lanes_of<std::int8_t>;
  static constexpr std::size_t rows = lanes_of<T> * lane_rows;
  static constexpr std::size_t skew = lanes_of<T> * lane_groups;
  static constexpr std::size_t profile_steps = 256;
  using ProfileRow = std::array<std::int8_t, profile_steps + skew>;

  HWY_NOINLINE void build_profile(std::ptrdiff_t column, std::size_t steps) {
    const Tag<std::int8_t> tag;
    const std::ptrdiff_t first = column - static_cast<std::ptrdiff_t>(skew);
    const std::ptrdiff_t begin = std::max<std::ptrdiff_t>(first, 0);
    const std::ptrdiff_t end = std::min(column + static_cast<std::ptrdiff_t>(steps), std::ssize(pair_.target));
    ProfileRow codes;
    codes.fill(pad_code);
    if (begin < end) std::memcpy(codes.data() + (begin - first), pair_.target.data() + begin, end - begin);

    for (std::uint32_t rest = codes_present_; rest != 0; rest &= rest - 1) {
      const std::size_t code = hwy::Num0BitsBelowLS1Bit_Nonzero32(rest);
      const std::array<std::int8_t, table_codes> scores = pair_.rules.byte_scores[code];
      for (std::size_t at = 0; at < skew + steps; at += byte_lanes) {
        hn::StoreU(look_up(scores, hn::LoadU(tag, &codes[at])), tag, &profile_[code][at]);
      }
    }
    used_ = 0;
    available_ = steps;
  }

  alignas(64) std::array<std::int8_t, block_steps * rows> scores_;
  std::array<ProfileRow, table_codes> profile_;
  std::array<const std::int8_t*, rows> profile_rows_;
  const StripPair& pair_;
  std::uint32_t codes_present_ = 0;
  std::size_t used_ = 0;
  std::size_t available_ = 0;
};

/// Looks scores up one cell at a time, which works for any substitution matrix.
template <class T>
class StripTable {
 public:
  StripTable(const StripPair& pair, const T* query) : pair_(pair), query_(query) {}

  void begin_block(std::ptrdiff_t column, std::size_t /*blocks*/) {
    for (std::size_t index = 0; index < rows; ++index) {
      const std::array<std::int32_t, table_codes>& scores = pair_.rules.scores[query_[index]];
      for (std::size_t step = 0; step < block_steps; ++step) {
        const std::size_t at = static_cast<std::size_t>(column - lag_of<T>(index)) + step;  // wraps before the start
        scores_[step * rows + index] = at < pair_.target.size() ? scores[pair_.target[at]] : 0;
      }
    }
  }
  HWY_INLINE Vector<T> score(std::size_t step, std::size_t row, Vector<T> /*target_codes*/) const {
    return hn::Load(Tag<T>(), &scores_[step * rows + row * lanes_of<T>]);
  }

 private:
  static constexpr std::size_t rows = lanes_of<T> * lane_rows;

  alignas(64) std::array<T, block_steps * rows> scores_;
  const StripPair& pair_;
  const T* query_;
};

}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
