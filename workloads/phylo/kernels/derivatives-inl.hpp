// The SIMD versions of the steps for derivatives, for one tile. `Pattern` documents what they do.

#if defined(YOKE_PHYLO_DERIVATIVES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_PHYLO_DERIVATIVES_INL
#undef YOKE_PHYLO_DERIVATIVES_INL
#else
#define YOKE_PHYLO_DERIVATIVES_INL
#endif

#include <vector>

#include "kernels/likelihood-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {

/// Stores in `out`, or adds to it, the sum over four states of `above` times an operand.
template <std::size_t Vectors, class Fill>
HWY_INLINE void store_dot_product(const Block<double, 4, Vectors>& above, const Fill& fill_below, std::size_t pattern,
                                  bool adds, double* out) {
  const Tag<double> tag;
  std::array<Vector<double>, Vectors> sums;
  for (std::size_t state = 0; state < 4; state += 2) {  // two states at a time fit into 16 registers
    Block<double, 2, Vectors> below;
    fill_below(below, state, pattern);
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[v] = state == 0 ? hn::Mul(above[0][v], below[0][v]) : hn::MulAdd(above[state][v], below[0][v], sums[v]);
      sums[v] = hn::MulAdd(above[state + 1][v], below[1][v], sums[v]);
    }
  }
  for (std::size_t v = 0; v < Vectors; ++v) {
    double* own = out + pattern + v * lanes<double>;
    hn::Store(adds ? hn::Add(sums[v], hn::Load(tag, own)) : sums[v], tag, own);
  }
}

/// Fills `row_scratch` and `row_slopes` in one pass, for four states in double. `value` and `slope` are the second
/// branch with its matrix and with its derivative. It may compute `Vectors - 1` vectors past the last pattern.
template <std::size_t Vectors, class Value, class Slope>
HWY_NOINLINE HWY_FLATTEN void sum_four_state_rows(const TileView<double>& tile, const Step& step, Value value,
                                                  Slope slope, const double* prefetched) {
  const PlainOperand<double> rest{tile.partials(step.first.node)};
  const bool has_one_row = tile.shape.scale_rows() == 1;
  for (std::size_t category = 0; category < tile.shape.categories; ++category) {
    const auto fill_above = rest.in_category(category);
    const auto fill_value = value.in_category(category);
    const auto fill_slope = slope.in_category(category);
    const double* weights = tile.numbers + step.weights + 4 * category;
    const std::size_t row = has_one_row ? 0 : category * tile_patterns;
    double* values = tile.row_scratch + row;
    double* slopes = tile.row_slopes + row;
    const bool adds = has_one_row && category > 0;
    HWY_UNROLL(1)
    for (std::size_t pattern = 0, patterns = tile.patterns; pattern < patterns; pattern += Vectors * lanes<double>) {
      if (prefetched) prefetch_share<Vectors>(prefetched + 4 * category * tile_patterns, pattern);
      Block<double, 4, Vectors> above;
      fill_above(above, 0, pattern);
      for (std::size_t i = 0; i < 4 * Vectors; ++i)
        above[i / Vectors][i % Vectors] =
            hn::Mul(above[i / Vectors][i % Vectors], hn::Set(Tag<double>(), weights[i / Vectors]));
      store_dot_product(above, fill_value, pattern, adds, values);
      store_dot_product(above, fill_slope, pattern, adds, slopes);
    }
  }
}

/// Calls `sum_four_state_rows` and returns true, if the step has one of the two forms that gradients use.
template <std::size_t Width>
bool try_four_state_rows(const TileView<double>& tile, const Step& step, const double* prefetched) {
  const std::uint32_t node = step.second.node;
  if (tile.matrix_width != Width || step.first.node == none || step.first.matrix != none || node == none) return false;
  const double* derivative = tile.matrix(step.derivative_matrix, 0);
  if (step.second.matrix == none) {
    sum_four_state_rows<2>(tile, step, PlainOperand<double>{tile.partials(node)},
                           InnerOperand<double, Width>{derivative, tile.partials(node)}, prefetched);
    return true;
  }
  using Tip = TipOperand<double, Width>;
  if (!tile.is_tip(node) || !Tip::accepts(tile, node)) return false;
  sum_four_state_rows<1>(tile, step, Tip{tile.matrix(step.second.matrix, 0), tile.codes(node)},
                         Tip{derivative, tile.codes(node)}, prefetched);
  return true;
}

/// Fills `row_scratch` and `row_slopes`.
template <class Real>
void sum_rows_and_slopes(const TileView<Real>& tile, const Step& step, const Real* prefetched) {
  if constexpr (std::is_same_v<Real, double>) {
    if (tile.shape.states == 4 &&
        (try_four_state_rows<8>(tile, step, prefetched) || try_four_state_rows<16>(tile, step, prefetched)))
      return;
  }
  sum_product(tile, step, step.second, tile.row_scratch, prefetched);
  sum_product(tile, step, {step.second.node, step.derivative_matrix}, tile.row_slopes, prefetched);
}

/// Does `Action::derivative`. `sums` are those from the step's destination on.
template <class Real>
void add_derivatives(const TileView<Real>& tile, const Step& step, const Real* prefetched, ExactSum* sums) {
  sum_rows_and_slopes(tile, step, prefetched);
  const Tag<double> tag;
  const bool automatic = tile.shape.scaling == Scaling::automatic;
  const std::size_t size = tile.shape.scale_size();
  Vector<double> sum = hn::Zero(tag);
  Vector<double> squares = hn::Zero(tag);
  for (std::size_t pattern = 0; pattern < tile.patterns; pattern += lanes<double>) {
    Vector<double> site = hn::Zero(tag);
    for (std::size_t i = pattern; i < size; i += tile_patterns) {
      const Vector<double> value = hn::Load(tag, tile.row_scratch + i);
      const Vector<double> ratio = hn::Div(hn::Load(tag, tile.row_slopes + i), value);
      site = automatic ? hn::MulAdd(hn::Load(tag, tile.row_terms + i),
                                    hn::IfThenElseZero(hn::Gt(value, hn::Zero(tag)), ratio), site)
                       : ratio;
    }
    hn::Store(site, tag, tile.site_derivatives + pattern);
    sum = hn::Add(sum, weighted(site, tile.pattern_weights() + pattern));
    squares = hn::Add(squares, weighted(hn::Mul(site, site), tile.pattern_weights() + pattern));
  }
  sums[0] += sum_of_lanes(sum);
  sums[1] += sum_of_lanes(squares);
}

/// Does `Action::cross_products`. Steps in a row mostly have the same destination, so their results are added up here
/// before they go into the exact sums. Each lane has one state of the second branch, which suits few patterns too.
template <class Real>
class CrossProducts {
 public:
  CrossProducts(const TileView<Real>& tile, ExactSum* sums) : tile_(tile), sums_(sums) {}

  void add(const Step& step) {
    if (step.destination != destination_) flush();
    destination_ = step.destination;
    rows_.resize((states_ + 1) * stride_);
    sum_product(tile_, step, step.second, tile_.row_scratch, nullptr);
    propagate<false>(tile_, step.second, tile_.work_partials);
    for (std::size_t pattern = 0; pattern < tile_.patterns; ++pattern) {
      const double weight = tile_.pattern_weights()[pattern];
      for (std::size_t category = 0; weight != 0 && category < tile_.shape.categories; ++category) {
        const std::size_t first = category * states_ * tile_patterns + pattern;
        add_outer_product(weight / tile_.row_scratch[pattern] * tile_.numbers[step.category_factors + category],
                          tile_.partials(step.first.node) + first, tile_.work_partials + first);
      }
    }
  }

  void flush() {
    if (rows_.empty()) return;
    for (std::size_t i = 0; i < states_ * states_; ++i)
      sums_[destination_ + i] += ExactSum::of(rows_[i / states_ * stride_ + i % states_]);
    rows_.clear();
  }

 private:
  HWY_INLINE void add_outer_product(double factor, const Real* above, const Real* below) {
    const RowTag tag;
    double* adjacent = &rows_[states_ * stride_];
    for (std::size_t state = 0; state < states_; ++state) adjacent[state] = factor * below[state * tile_patterns];
    for (std::size_t state = 0; state < states_; ++state) {
      const auto value = hn::Set(tag, above[state * tile_patterns]);
      double* row = &rows_[state * stride_];
      for (std::size_t i = 0; i < states_; i += row_lanes)
        hn::StoreU(hn::MulAdd(value, hn::LoadU(tag, adjacent + i), hn::LoadU(tag, row + i)), tag, row + i);
    }
  }

  const TileView<Real>& tile_;
  ExactSum* sums_;
  std::size_t states_ = tile_.shape.states;
  std::size_t stride_ = (states_ + 3) / 4 * 4;
  std::uint32_t destination_ = none;
  std::vector<double> rows_;  ///< The sums so far, and then a row for one pattern's values of the second branch.
};

}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
