// A tip as an operand of a product for four states (see four_states-inl.hpp). Its codes select columns of its branch's
// matrix by a permutation in registers. It takes only the first few codes, because each further part of the table would
// add to its cost.

#if defined(YOKE_PHYLO_TIP_OPERANDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_TIP_OPERANDS_INL
#undef YOKE_PHYLO_TIP_OPERANDS_INL
#else
#define YOKE_PHYLO_TIP_OPERANDS_INL
#endif

#include <algorithm>

#include "kernels/execution.hpp"
#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

/// Returns whether all of a tip's codes in a tile are below `limit`.
HWY_INLINE bool has_codes_below(const std::uint8_t* codes, std::size_t limit) {
  const Tag<std::uint8_t> tag;
  const auto highest = hn::Set(tag, static_cast<std::uint8_t>(limit - 1));
  auto excess = hn::Zero(tag);
  for (std::size_t i = 0; i < tile_patterns; i += lanes<std::uint8_t>)
    excess = hn::Or(excess, hn::SaturatedSub(hn::LoadU(tag, codes + i), highest));
  return hn::AllTrue(tag, hn::Eq(excess, hn::Zero(tag)));
}

/// Permutes the lanes of whole vectors. If those hold only the states, it blends in the entry for missing data, which
/// is the same in all rows.
template <class Real, std::size_t Width>
struct LanePermutingTip {
  static constexpr std::size_t parts = std::max<std::size_t>(4 / lanes<Real>, 1);

  static HWY_INLINE bool accepts(const TileView<Real>& tile, std::uint32_t tip) {
    return has_codes_below(tile.codes(tip), std::clamp<std::size_t>(lanes<Real>, 5, tile.shape.codes));
  }

  HWY_INLINE auto in_category(std::size_t category) const {
    const Real* entries = matrices + 4 * category * Width;
    Block<Real, parts, 4> table;
    for (std::size_t i = 0; i < 4 * parts; ++i)
      table[i / 4][i % 4] = hn::LoadU(Tag<Real>(), entries + i % 4 * Width + i / 4 * lanes<Real>);
    return [table, missing = hn::Set(Tag<Real>(), entries[4]), first = codes](auto& block, std::size_t state,
                                                                              std::size_t pattern) HWY_ATTR {
      for (std::size_t v = 0; v < block[0].size(); ++v) {
        const Codes<Real> picked(widen<Real>(load_codes<Real>(first + pattern + v * lanes<Real>)));
        for (std::size_t i = 0; i < block.size(); ++i) {
          Vector<Real> found = picked.from(table[0][state + i]);
          for (std::size_t part = 1; part < parts; ++part)
            found = picked.from(table[part][state + i], part * lanes<Real>, found);
          block[i][v] = lanes<Real> <= 4 ? hn::IfThenElse(picked.at_least(4), missing, found) : found;
        }
      }
    };
  }

  const Real* matrices;
  const std::uint8_t* codes;
};

/// Permutes the bytes of four floats within each 128 bits, which AVX2 does several times as fast.
template <std::size_t Width>
class BytePermutingTip {
 public:
  static HWY_INLINE bool accepts(const TileView<float>& tile, std::uint32_t tip) {
    return has_codes_below(tile.codes(tip), 5);
  }

  HWY_INLINE BytePermutingTip(const float* matrices, const std::uint8_t* codes) : matrices_(matrices) {
    for (std::size_t i = 0; i < tile_patterns; i += lanes<float>) {
      const auto some = load_codes<float>(codes + i);
      const auto is_missing = hn::VecFromMask(tag, hn::Gt(some, hn::Set(tag, 3)));
      const auto bytes = hn::Add(hn::Mul(some, hn::Set(tag, 0x04040404)), hn::Set(tag, 0x03020100));
      hn::Store(hn::Or(bytes, is_missing), tag, &indices_[i]);  // an index with its highest bit set selects 0
      hn::Store(hn::And(is_missing, hn::BitCast(tag, hn::Set(Tag<float>(), matrices[4]))), tag, &missing_[i]);
    }
  }

  HWY_INLINE auto in_category(std::size_t category) const {
    std::array<Vector<std::int32_t>, 4> table;
    for (std::size_t state = 0; state < 4; ++state)
      table[state] = hn::BitCast(tag, hn::LoadDup128(Tag<float>(), matrices_ + (4 * category + state) * Width));
    return [table, this](auto& block, std::size_t state, std::size_t pattern) HWY_ATTR {
      for (std::size_t v = 0; v < block[0].size(); ++v) {
        const auto indices = hn::Load(tag, &indices_[pattern + v * lanes<float>]);
        const auto missing = hn::Load(tag, &missing_[pattern + v * lanes<float>]);
        for (std::size_t i = 0; i < block.size(); ++i)
          block[i][v] = hn::BitCast(Tag<float>(), hn::Or(hn::TableLookupBytesOr0(table[state + i], indices), missing));
      }
    };
  }

 private:
  static constexpr Tag<std::int32_t> tag{};

  alignas(64) std::array<std::int32_t, tile_patterns> indices_;
  /// The bits of the entry for missing data where a pattern has that, and otherwise 0. All rows have the same entry.
  alignas(64) std::array<std::int32_t, tile_patterns> missing_;
  const float* matrices_;
};

template <class Real, std::size_t Width>
using TipOperand =
    std::conditional_t<sizeof(Real) == 4 && lanes<Real> == 8, BytePermutingTip<Width>, LanePermutingTip<Real, Width>>;

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
