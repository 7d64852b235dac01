// The three ways in which a strip gets its substitution scores. Included once for each instruction set.

#if defined(YOKE_ALIGN_STRIP_SCORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_STRIP_SCORES_INL
#undef YOKE_ALIGN_STRIP_SCORES_INL
#else
#define YOKE_ALIGN_STRIP_SCORES_INL
#endif

#include <algorithm>

#include "kernels/simd_tools-inl.hpp"
#include "kernels/strip.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

// Each is made for one strip's query codes. `begin_block(column, blocks)` announces a block whose top row starts at
// `column`, and how many blocks follow from it; `score(step, row, codes)` then gives the vector for one of a lane's
// rows.

/// How many columns the row at `index`, in the order of registers and lanes, runs behind its strip's top row.
template <class T>
constexpr std::ptrdiff_t lag_of(std::size_t index) {
  return static_cast<std::ptrdiff_t>((lanes_of<T> - 1 - index % lanes_of<T>)*lane_groups +
                                     index / lanes_of<T> / group_rows);
}

/// Match and mismatch.
template <class T>
class StripComparison {
 public:
  StripComparison(const StripPair& pair, const T* query)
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

/// A matrix of bytes. Lanes differ in both codes, so no shuffle can look their scores up. But along one row the scores
/// are a stretch of the target's profile, and transposing such stretches gives the vectors.
template <class T>
class StripProfile {
 public:
  StripProfile(const StripPair& pair, const T* query) : pair_(pair) {
    for (std::size_t index = 0; index < rows; ++index) {
      const auto code = static_cast<Code>(query[index]);
      codes_present_ |= 1U << code;
      stretches_[index] = profile_[code].data() + skew - lag_of<T>(index);
    }
  }

  HWY_INLINE void begin_block(std::ptrdiff_t column, std::size_t blocks) {
    if (used_ == available_) build_profile(column, std::min(blocks * block_steps, profile_steps));
    for (std::size_t index = 0; index < rows; index += byte_lanes) {
      transpose(&stretches_[index], used_, &scores_[index], rows);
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
  std::array<const std::int8_t*, rows> stretches_;
  const StripPair& pair_;
  std::uint32_t codes_present_ = 0;
  std::size_t used_ = 0;
  std::size_t available_ = 0;
};

/// Any matrix, one cell at a time.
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
