// The product of two branches for four states (DNA). Both branches' values fit in registers, so each result is stored
// only once.

#if defined(YOKE_PHYLO_FOUR_STATES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_FOUR_STATES_INL
#undef YOKE_PHYLO_FOUR_STATES_INL
#else
#define YOKE_PHYLO_FOUR_STATES_INL
#endif

#include "kernels/execution.hpp"
#include "kernels/tip_operands-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

// An "operand" is one of the two branches of a product. Its `in_category` returns a function that fills a block with
// the branch's contributions, given the block's first state and pattern.

/// An operand without a matrix, whose partials are used as they are.
template <class Real>
struct PlainOperand {
  HWY_INLINE auto in_category(std::size_t category) const {
    return
        [rows = partials + 4 * category * tile_patterns](auto& block, std::size_t state, std::size_t pattern) HWY_ATTR {
          for (std::size_t i = 0; i < block.size(); ++i) {
            for (std::size_t v = 0; v < block[i].size(); ++v)
              block[i][v] = hn::Load(Tag<Real>(), rows + (state + i) * tile_patterns + pattern + v * lanes<Real>);
          }
        };
  }

  const Real* partials;
};

/// The operand of a missing branch.
template <class Real>
struct UnitOperand {
  HWY_INLINE auto in_category(std::size_t /*category*/) const {
    return [](auto& block, std::size_t /*state*/, std::size_t /*pattern*/) HWY_ATTR {
      for (auto& row : block) {
        for (Vector<Real>& value : row) value = hn::Set(Tag<Real>(), 1);
      }
    };
  }
};

/// An inner node's partials times its branch's matrix. `Width` is the matrix's row stride; as a constant, it saves a
/// register for the address of each entry.
template <class Real, std::size_t Width, bool Transposes = false>
struct InnerOperand {
  HWY_INLINE auto in_category(std::size_t category) const {
    return [entries = matrices + 4 * category * Width, rows = partials + 4 * category * tile_patterns](
               auto& block, std::size_t state, std::size_t pattern) HWY_ATTR {
      const Tag<Real> tag;
      for (std::size_t k = 0; k < 4; ++k) {
        for (std::size_t i = 0; i < block.size(); ++i) {
          const Vector<Real> entry =
              hn::Set(tag, entries[Transposes ? k * Width + state + i : (state + i) * Width + k]);
          for (std::size_t v = 0; v < block[i].size(); ++v) {
            const Vector<Real> child = hn::Load(tag, rows + k * tile_patterns + pattern + v * lanes<Real>);
            block[i][v] = k == 0 ? hn::Mul(entry, child) : hn::MulAdd(entry, child, block[i][v]);
          }
        }
      }
    };
  }

  const Real* matrices;
  const Real* partials;
};

/// Prefetches the share of a category's partials that corresponds to `Vectors` vectors of patterns. They go to L2,
/// which can have more cache misses outstanding than L1.
template <std::size_t Vectors, class Real>
HWY_INLINE void prefetch_share(const Real* category, std::size_t pattern) {
  for (std::size_t i = 0; i < 4 * Vectors * lanes<Real>; i += 64 / sizeof(Real))
    __builtin_prefetch(category + 4 * pattern + i, 0, 2);
}

/// Stores the product of two operands for `Vectors` vectors of patterns. The right one is computed `States` states at a
/// time, so that both fit into 16 registers.
template <std::size_t States, std::size_t Vectors, class Real, class Left, class Right>
HWY_INLINE void store_product(const Left& fill_left, const Right& fill_right, std::size_t pattern, Real* out) {
  Block<Real, 4, Vectors> left;
  fill_left(left, 0, pattern);
  for (std::size_t state = 0; state < 4; state += States) {
    Block<Real, States, Vectors> right;
    fill_right(right, state, pattern);
    for (std::size_t i = 0; i < States * Vectors; ++i) {
      hn::Store(hn::Mul(left[state + i / Vectors][i % Vectors], right[i / Vectors][i % Vectors]), Tag<Real>(),
                out + (state + i / Vectors) * tile_patterns + pattern + i % Vectors * lanes<Real>);
    }
  }
}

/// Sets `out` to the product of two operands, and meanwhile prefetches a later step's buffer unless that is null. Loads
/// limit its speed, so with `InPairs` it uses each entry of a matrix for two vectors.
template <bool InPairs, std::size_t States, class Real, class Left, class Right>
HWY_NOINLINE HWY_FLATTEN void multiply_operands(const Left& left, const Right& right, const TileView<Real>& tile,
                                                Real* out, const Real* prefetched) {
  const std::size_t patterns = tile.patterns;
  for (std::size_t category = 0, categories = tile.shape.categories; category < categories; ++category) {
    const auto fill_left = left.in_category(category);
    const auto fill_right = right.in_category(category);
    const std::size_t first = 4 * category * tile_patterns;
    std::size_t pattern = 0;
    HWY_UNROLL(1)
    for (; InPairs && pattern + lanes<Real> < patterns; pattern += 2 * lanes<Real>) {
      if (prefetched) prefetch_share<2>(prefetched + first, pattern);
      store_product<States, 2>(fill_left, fill_right, pattern, out + first);
    }
    HWY_UNROLL(1)
    for (; pattern < patterns; pattern += lanes<Real>) {
      if (prefetched) prefetch_share<1>(prefetched + first, pattern);
      store_product<4, 1>(fill_left, fill_right, pattern, out + first);
    }
  }
}

/// Sets `out` to the product of two branches. Returns false, having done nothing, if they are of a rare kind, or a tip
/// has a code that `TipOperand` does not take.
template <std::size_t Width, class Real>
HWY_INLINE bool multiply_four_states(const TileView<Real>& tile, Branch first, Branch second, Real* out,
                                     const Real* prefetched) {
  using Tip = TipOperand<Real, Width>;
  const auto inner = [&](Branch branch) {
    return InnerOperand<Real, Width>{tile.matrix(branch.matrix, 0), tile.partials(branch.node)};
  };
  const auto plain = [&](Branch branch) { return PlainOperand<Real>{tile.partials(branch.node)}; };
  const auto tip = [&](Branch branch) HWY_ATTR { return Tip{tile.matrix(branch.matrix, 0), tile.codes(branch.node)}; };
  if (tile.is_tip(first.node) || first.node == none) std::swap(first, second);
  if (first.node == none) return false;
  if (tile.is_tip(second.node)) {
    if (!Tip::accepts(tile, second.node) || (tile.is_tip(first.node) && !Tip::accepts(tile, first.node))) return false;
    if (tile.is_tip(first.node)) {
      multiply_operands<false, 4>(tip(first), tip(second), tile, out, prefetched);
    } else if (first.matrix == none) {
      multiply_operands<false, 4>(plain(first), tip(second), tile, out, prefetched);
    } else {
      multiply_operands<sizeof(Real) == 4, 4>(inner(first), tip(second), tile, out, prefetched);
    }
  } else if (second.node == none) {
    if (first.matrix == none || tile.is_tip(first.node)) return false;
    multiply_operands<true, 4>(inner(first), UnitOperand<Real>(), tile, out, prefetched);
  } else if (second.matrix == none) {
    return false;
  } else if (first.matrix == none) {
    multiply_operands<true, 4>(inner(second), plain(first), tile, out, prefetched);
  } else {
    multiply_operands<true, 2>(inner(first), inner(second), tile, out, prefetched);
  }
  return true;
}

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
