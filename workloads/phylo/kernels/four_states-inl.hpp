// The product of two branches for four states (DNA). Both branches' values fit in registers, so each result is stored
// only once.

#if defined(YOKE_PHYLO_FOUR_STATES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_FOUR_STATES_INL
#undef YOKE_PHYLO_FOUR_STATES_INL
#else
#define YOKE_PHYLO_FOUR_STATES_INL
#endif

#include "kernels/prefetcher.hpp"
#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

template <class Real>
using ByState = std::array<Vector<Real>, 4>;

// An "operand" is one of the two branches of a product. Its `in_category` returns a function that takes the first
// pattern of a vector, and returns the branch's contribution to each of the four states.

/// An operand without a matrix, whose partials are used as they are.
template <class Real>
struct PlainOperand {
  HWY_INLINE auto in_category(std::size_t category) const {
    return [rows = partials + 4 * category * tile_patterns](std::size_t pattern) HWY_ATTR {
      ByState<Real> values;
      for (std::size_t state = 0; state < 4; ++state)
        values[state] = hn::Load(Tag<Real>(), rows + state * tile_patterns + pattern);
      return values;
    };
  }

  const Real* partials;
};

/// An inner node's partials times its branch's matrix. `Width` is the matrix's row stride; as a constant, it saves a
/// register for the address of each entry.
template <class Real, std::size_t Width>
struct InnerOperand {
  HWY_INLINE auto in_category(std::size_t category) const {
    return [entries = matrices + 4 * category * Width,
            rows = partials + 4 * category * tile_patterns](std::size_t pattern) HWY_ATTR {
      const Tag<Real> tag;
      ByState<Real> sums;
      for (std::size_t k = 0; k < 4; ++k) {
        const Vector<Real> child = hn::Load(tag, rows + k * tile_patterns + pattern);
        for (std::size_t state = 0; state < 4; ++state) {
          const Vector<Real> entry = hn::Set(tag, entries[state * Width + k]);
          sums[state] = k == 0 ? hn::Mul(entry, child) : hn::MulAdd(entry, child, sums[state]);
        }
      }
      return sums;
    };
  }

  const Real* matrices;
  const Real* partials;
};

/// A tip, whose codes select columns of its branch's matrix by a permutation in registers.
template <class Real, std::size_t Width>
struct TipOperand {
  HWY_INLINE auto in_category(std::size_t category) const {
    std::array<ByState<Real>, std::max<std::size_t>(Width / lanes<Real>, 1)> parts;
    for (std::size_t i = 0; i < 4 * parts.size(); ++i) {
      parts[i / 4][i % 4] = hn::LoadU(Tag<Real>(), matrices + (4 * category + i % 4) * Width + i / 4 * lanes<Real>);
    }
    return [parts, this](std::size_t pattern) HWY_ATTR {
      const Codes<Real> picked(&codes[pattern]);
      ByState<Real> found;
      for (std::size_t state = 0; state < 4; ++state) {
        found[state] = picked.from(parts[0][state]);
        for (std::size_t part = 1; part < parts.size(); ++part) {
          found[state] = picked.from(parts[part][state], part * lanes<Real>, found[state]);
        }
      }
      return found;
    };
  }

  const Real* matrices;
  const WideCodes<Real>& codes;
};

/// Sets `out` to the product of two operands. Meanwhile it prefetches a later step's buffers into L2, which can have
/// more cache misses outstanding than L1.
template <class Real, class Left, class Right>
HWY_NOINLINE void multiply_operands(Left left, Right right, std::size_t categories, Real* out,
                                    PrefetchList<Real> prefetch) {
  constexpr std::size_t line = 64 / sizeof(Real);
  for (std::size_t category = 0; category < categories; ++category) {
    const auto load_left = left.in_category(category);
    const auto load_right = right.in_category(category);
    const std::size_t first = 4 * category * tile_patterns;
    HWY_UNROLL(1)
    for (std::size_t pattern = 0; pattern < tile_patterns; pattern += lanes<Real>) {
      for (std::size_t ahead = 0; ahead < 4 * lanes<Real>; ahead += line) {
        __builtin_prefetch(prefetch.destination + first + 4 * pattern + ahead, 0, 2);
        __builtin_prefetch(prefetch.source + first + 4 * pattern + ahead, 0, 2);
      }
      const ByState<Real> from_left = load_left(pattern);
      const ByState<Real> from_right = load_right(pattern);
      for (std::size_t state = 0; state < 4; ++state) {
        hn::Store(hn::Mul(from_left[state], from_right[state]), Tag<Real>(),
                  out + first + state * tile_patterns + pattern);
      }
    }
  }
}

/// Sets `out` to the product of two branches. The second must have a matrix.
template <std::size_t Width, class Real>
void multiply_four_states(const TileView<Real>& tile, Branch first, Branch second, Real* out,
                          PrefetchList<Real> prefetch) {
  const auto inner_operand = [&](Branch branch) {
    return InnerOperand<Real, Width>{tile.matrix(branch.matrix, 0), tile.partials(branch.node)};
  };
  const auto multiply_with_inner = [&](const auto& operand, Branch inner) {
    if (inner.matrix != none)
      return multiply_operands(operand, inner_operand(inner), tile.shape.categories, out, prefetch);
    multiply_operands(operand, PlainOperand<Real>{tile.partials(inner.node)}, tile.shape.categories, out, prefetch);
  };
  if (tile.is_tip(first.node)) std::swap(first, second);
  if (!tile.is_tip(second.node)) return multiply_with_inner(inner_operand(second), first);
  const WideCodes<Real> codes(tile.codes(second.node), tile.shape.codes);
  const TipOperand<Real, Width> tip{tile.matrix(second.matrix, 0), codes};
  if (!tile.is_tip(first.node)) return multiply_with_inner(tip, first);
  const WideCodes<Real> other_codes(tile.codes(first.node), tile.shape.codes);
  multiply_operands(tip, TipOperand<Real, Width>{tile.matrix(first.matrix, 0), other_codes}, tile.shape.categories, out,
                    prefetch);
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
