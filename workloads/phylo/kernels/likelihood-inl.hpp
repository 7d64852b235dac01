// The SIMD versions of the steps that sum likelihoods, for one tile. `Pattern` documents what they do.

#if defined(YOKE_PHYLO_LIKELIHOOD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_LIKELIHOOD_INL
#undef YOKE_PHYLO_LIKELIHOOD_INL
#else
#define YOKE_PHYLO_LIKELIHOOD_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <utility>

#include "kernels/partials-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

template <class T>
struct alignas(64) ByPattern : std::array<T, tile_patterns> {};

/// Returns 2^exponent for whole exponents from -1022 to 0. A lower exponent gives 0, and a higher one gives 1.
HWY_INLINE Vector<double> exp2_clamped(Vector<double> exponent) {
  const Tag<double> tag;
  const Vector<double> bounded = hn::Min(hn::Max(exponent, hn::Set(tag, -1023.0)), hn::Zero(tag));
  const Vector<double> in_low_bits = hn::Add(bounded, hn::Set(tag, 0x1p52 + 1023));
  return hn::BitCast(tag, hn::ShiftLeft<52>(hn::BitCast(Tag<std::uint64_t>(), in_low_bits)));
}

/// Returns `values` times the patterns' weights. A weight of 0 gives 0, even if the value is not finite.
HWY_INLINE Vector<double> weighted(Vector<double> values, const double* weights) {
  const Vector<double> weight = hn::LoadU(Tag<double>(), weights);
  return hn::IfThenZeroElse(hn::Eq(weight, hn::Zero(Tag<double>())), hn::Mul(weight, values));
}

HWY_INLINE ExactSum sum_of_lanes(Vector<double> values) {
  return ExactSum::of(hn::GetLane(hn::SumOfLanes(Tag<double>(), values)));
}

template <class Real>
HWY_INLINE void store_as_doubles(Vector<Real> values, double* out) {
  alignas(64) std::array<Real, lanes<Real>> stored;
  hn::Store(values, Tag<Real>(), stored.data());
  std::copy(stored.begin(), stored.end(), out);
}

/// Sums `size` values for each of `Vectors` vectors of patterns, by their weights, and by `factors` unless that is
/// null.
template <std::size_t Vectors, class Real>
HWY_INLINE void sum_block(const double* weights, const Real* values, const Real* factors, std::size_t first,
                          std::size_t size, double* out) {
  const Tag<Real> tag;
  std::array<Vector<Real>, Vectors> sums;
  for (Vector<Real>& sum : sums) sum = hn::Zero(tag);
  for (std::size_t i = 0; i < size; ++i) {
    const Vector<Real> weight = hn::Set(tag, static_cast<Real>(weights[i]));
    for (std::size_t v = 0; v < Vectors; ++v) {
      const std::size_t index = first + i * tile_patterns + v * lanes<Real>;
      const Vector<Real> value = hn::Load(tag, values + index);
      sums[v] = hn::MulAdd(weight, factors ? hn::Mul(value, hn::Load(tag, factors + index)) : value, sums[v]);
    }
  }
  for (std::size_t v = 0; v < Vectors; ++v) store_as_doubles<Real>(sums[v], out + v * lanes<Real>);
}

/// Sums `values` over the categories and states of each scale row, into `rows`. Unless `factors` is null, it multiplies
/// the two first.
template <class Real>
void sum_rows(const TileView<Real>& tile, const Step& step, const Real* values,
              const std::type_identity_t<Real>* factors, double* rows) {
  const std::size_t size = std::size_t{tile.shape.categories_per_row()} * tile.shape.states;
  for (std::size_t row = 0; row < tile.shape.scale_rows(); ++row, rows += tile_patterns) {
    const double* weights = tile.numbers + step.weights + row * size;
    const std::size_t first = row * size * tile_patterns;
    std::size_t pattern = 0;
    for (; pattern + 3 * lanes<Real> < tile.patterns; pattern += 4 * lanes<Real>)
      sum_block<4>(weights, values, factors, first + pattern, size, rows + pattern);
    for (; pattern < tile.patterns; pattern += lanes<Real>)
      sum_block<1>(weights, values, factors, first + pattern, size, rows + pattern);
  }
}

/// Sums the product of two branches in each scale row, into `rows`.
template <class Real>
void sum_product(const TileView<Real>& tile, const Step& step, Branch second, double* rows,
                 const std::type_identity_t<Real>* prefetched) {
  const Branch first = step.first;
  const bool is_plain = first.node != none && first.matrix == none;
  if (is_plain && (second.node == none || second.matrix == none))
    return sum_rows(tile, step, tile.partials(first.node), second.node == none ? nullptr : tile.partials(second.node),
                    rows);
  const bool multiplies_last = is_plain && tile.shape.states != 4;
  multiply_branches(tile, multiplies_last ? second : first, multiplies_last ? Branch{} : second, tile.work_partials,
                    prefetched);
  sum_rows(tile, step, tile.work_partials, multiplies_last ? tile.partials(first.node) : nullptr, rows);
}

/// The likelihoods of a tile's patterns, as its terms have added up so far.
template <class Real>
class SiteLikelihoods {
 public:
  explicit SiteLikelihoods(const TileView<Real>& tile) : tile_(tile) {}

  void add_term(const Step& step, const Real* prefetched) {
    sum_product(tile_, step, step.second, tile_.row_terms, prefetched);
    const Exponent* scale = step.scale_read == none ? nullptr : tile_.scale(step.scale_read);
    for (std::size_t row = 0; row < tile_.shape.scale_size(); row += tile_patterns) {
      for (std::size_t i = 0; i < tile_.patterns; i += lanes<double>) {
        const Vector<double> exponent =
            scale ? hn::PromoteTo(tag, hn::Load(hn::Rebind<Exponent, Tag<double>>(), scale + row + i)) : hn::Zero(tag);
        hn::Store(exponent, tag, tile_.row_scratch + row + i);
        accumulate(hn::Load(tag, tile_.row_terms + row + i), exponent, i);
      }
      is_empty_ = false;
    }
  }

  ExactSum sum_logs() {
    if (std::exchange(is_empty_, true)) likelihoods_ = exponents_ = {};
    const bool automatic = tile_.shape.scaling == Scaling::automatic;
    const Vector<double> infinity = hn::Inf(tag);
    const Vector<double> min_likelihood =
        hn::Set(tag, automatic ? std::numeric_limits<double>::min() : ScalingLimits<Real>::min_accurate);
    Vector<double> sum = hn::Zero(tag);
    for (std::size_t i = 0; i < tile_.patterns; i += lanes<double>) {
      const Vector<double> likelihood = hn::Load(tag, &likelihoods_[i]);
      const Vector<double> exponent = hn::Load(tag, &exponents_[i]);
      const auto underflows = hn::Lt(likelihood, min_likelihood);
      Vector<double> site = hn::MulAdd(exponent, hn::Set(tag, M_LN2), hn::Log(tag, likelihood));
      site =
          hn::IfThenElse(underflows, hn::Neg(infinity), hn::IfThenElse(hn::Lt(likelihood, infinity), site, likelihood));
      hn::StoreU(site, tag, tile_.sites + i);
      sum = hn::Add(sum, weighted(site, tile_.pattern_weights() + i));
      if (automatic) store_fractions(hn::IfThenZeroElse(underflows, hn::Div(hn::Set(tag, 1), likelihood)), exponent, i);
    }
    return sum_of_lanes(sum);
  }

 private:
  static constexpr Tag<double> tag{};

  /// Adds value * 2^exponent to the likelihoods of one vector of patterns.
  HWY_INLINE void accumulate(Vector<double> value, Vector<double> exponent, std::size_t pattern) {
    if (!is_empty_) {
      const Vector<double> before = hn::Load(tag, &likelihoods_[pattern]);
      const Vector<double> exponent_before = hn::Load(tag, &exponents_[pattern]);
      const Vector<double> larger =
          hn::IfThenElse(hn::Eq(value, hn::Zero(tag)), exponent_before,
                         hn::IfThenElse(hn::Eq(before, hn::Zero(tag)), exponent, hn::Max(exponent, exponent_before)));
      const Vector<double> kept = hn::Mul(before, exp2_clamped(hn::Sub(exponent_before, larger)));
      value = hn::MulAdd(value, exp2_clamped(hn::Sub(exponent, larger)), kept);
      exponent = larger;
    }
    hn::Store(value, tag, &likelihoods_[pattern]);
    hn::Store(exponent, tag, &exponents_[pattern]);
  }

  /// Turns each row's term into its fraction of the likelihood, whose reciprocal is `inverse` * 2^-exponent.
  HWY_INLINE void store_fractions(Vector<double> inverse, Vector<double> exponent, std::size_t pattern) const {
    for (std::size_t i = pattern; i < tile_.shape.scale_size(); i += tile_patterns) {
      const Vector<double> part = hn::Mul(hn::Load(tag, tile_.row_terms + i),
                                          exp2_clamped(hn::Sub(hn::Load(tag, tile_.row_scratch + i), exponent)));
      hn::Store(hn::Mul(inverse, part), tag, tile_.row_terms + i);
    }
  }

  // Unless there is no term yet, each likelihood is likelihoods_ * 2^exponents_.
  ByPattern<double> likelihoods_;
  ByPattern<double> exponents_;
  bool is_empty_ = true;
  const TileView<Real>& tile_;
};

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
