#pragma once

// Defines what each step does to one site pattern. The reference back end calls these functions in loops, and the GPU
// kernel uses them for everything that is not critical to its speed.

#include "kernels/execution.hpp"

namespace yoke::phylo::kernels {

/// One pattern of a tile, with the likelihood that its terms have added up to so far.
template <class Real>
class Pattern {
 public:
  YOKE_ANYWHERE Pattern(const TileView<Real>& tile, unsigned pattern)
      : tile_(tile), shape_(tile.shape), pattern_(pattern) {}

  /// Returns the index of this pattern's value in a buffer of partials.
  YOKE_ANYWHERE std::size_t index_of(unsigned category, unsigned state) const {
    return (std::size_t{category} * shape_.states + state) * tile_patterns + pattern_;
  }

  /// Returns the likelihood of the data below a branch, given `state` at the branch's upper end.
  YOKE_ANYWHERE Real propagate(Branch branch, unsigned category, unsigned state) const {
    if (branch.node == none) return 1;
    if (branch.matrix == none) return tile_.partials(branch.node)[index_of(category, state)];
    const Real* row = tile_.matrix(branch.matrix, category) + state * shape_.matrix_width();
    if (tile_.is_tip(branch.node)) {
      const unsigned code = tile_.codes(branch.node)[pattern_];
      return row[code < shape_.codes ? code : shape_.codes - 1];
    }
    Real sum = 0;
    for (unsigned child = 0; child < shape_.states; ++child) {
      sum += row[child] * tile_.partials(branch.node)[index_of(category, child)];
    }
    return sum;
  }

  /// Returns the value of `Action::propagate_down` for `state` at the branch's lower end. The product at its upper end
  /// must be in `work_partials`.
  YOKE_ANYWHERE Real propagate_down(Branch branch, unsigned category, unsigned state) const {
    const Real* column = tile_.matrix(branch.matrix, category) + state;
    Real sum = 0;
    for (unsigned parent = 0; parent < shape_.states; ++parent) {
      sum += column[parent * shape_.matrix_width()] * tile_.work_partials[index_of(category, parent)];
    }
    return sum;
  }

  /// Does the rescaling of `Action::combine`, after the multiplication, for one scale row.
  YOKE_ANYWHERE void rescale(const Step& step, unsigned row) const {
    if (step.scale_write == none && step.scale_read == none) return;
    Real* values = row_of(step.destination, row);
    const std::size_t count = row_size();
    Real peak = 0;
    for (std::size_t i = 0; i < count; ++i) peak = std::fmax(peak, values[i * tile_patterns]);

    const bool automatic = shape_.scaling == Scaling::automatic;
    const bool underflows = !automatic && peak < ScalingLimits<Real>::min_accurate;
    Exponent exponent = 0;
    if (step.scale_write == none) {
      exponent = scale(step.scale_read, row);
    } else {
      const bool stays_unscaled =
          underflows || peak == 0 ||
          (peak >= ScalingLimits<Real>::min_unscaled && !ScalingLimits<Real>::scales_every_row(shape_.scaling));
      if (!stays_unscaled) exponent = std::ilogb(peak);
      scale(step.scale_write, row) = exponent;
      if (step.cumulative != none) add_to(scale(step.cumulative, row), exponent, 1);
    }
    for (std::size_t i = 0; i < count && exponent != 0; ++i) {
      Real& value = values[i * tile_patterns];
      value = underflows ? 0 : std::ldexp(value, static_cast<int>(0U - static_cast<unsigned>(exponent)));
    }
  }

  /// Runs a step that changes only scale factors or exponents, for one scale row.
  YOKE_ANYWHERE void change_scale(const Step& step, unsigned row) const {
    if (step.action == Action::split_exponents) return split_exponents(step, row);
    if (step.action == Action::merge_exponents) return merge_exponents(step, row);
    Exponent& changed = scale(step.destination, row);
    if (step.action == Action::clear_scale) {
      changed = 0;
    } else {
      add_to(changed, scale(step.scale_read, row), step.action == Action::add_scale ? 1 : -1);
    }
  }

  /// Sums `values` over the categories and states of one scale row, by their weights and frequencies.
  YOKE_ANYWHERE double weighted_sum(const Step& step, const Real* values, unsigned row) const {
    const double* weights = tile_.numbers + step.weights;
    Real sum = 0;
    for (unsigned i = 0; i < shape_.categories_per_row(); ++i) {
      const unsigned category = row * shape_.categories_per_row() + i;
      for (unsigned state = 0; state < shape_.states; ++state) {
        sum += static_cast<Real>(weights[category * shape_.states + state]) * values[index_of(category, state)];
      }
    }
    return sum;
  }

  /// Does `Action::add_term`. The product of the two branches must be in `work_partials`.
  YOKE_ANYWHERE void add_term(const Step& step) {
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      const double value = row_term(row) = weighted_sum(step, tile_.work_partials, row);
      const double exponent = step.scale_read == none ? 0 : static_cast<double>(scale(step.scale_read, row));
      tile_.row_scratch[row * tile_patterns + pattern_] = exponent;
      if (value == 0) continue;
      const double larger = likelihood_ == 0 ? exponent : std::fmax(exponent, exponent_);
      likelihood_ = scale_down(likelihood_, exponent_ - larger) + scale_down(value, exponent - larger);
      exponent_ = larger;
    }
  }

  /// Does `Action::sum_logs`, and returns the pattern's log-likelihood times its weight.
  YOKE_ANYWHERE double sum_logs() {
    if (shape_.scaling == Scaling::by_caller && likelihood_ < ScalingLimits<Real>::min_accurate) likelihood_ = 0;
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      const double part = scale_down(row_term(row), tile_.row_scratch[row * tile_patterns + pattern_] - exponent_);
      row_term(row) = likelihood_ > 0 ? part / likelihood_ : 0;
    }
    const double logarithm = tile_.sites[pattern_] = std::log(likelihood_) + exponent_ * M_LN2;
    likelihood_ = exponent_ = 0;
    return weighted(logarithm);
  }

  /// Stores each scale row's `weighted_sum` of `work_partials` in `rows`.
  YOKE_ANYWHERE void sum_rows(const Step& step, double* rows) const {
    for (unsigned row = 0; row < shape_.scale_rows(); ++row)
      rows[row * tile_patterns + pattern_] = weighted_sum(step, tile_.work_partials, row);
  }

  /// Returns the site's value of `Action::derivative`, from `row_scratch` and `row_slopes`.
  YOKE_ANYWHERE double derivative() const {
    double sum = 0;
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      const double value = tile_.row_scratch[row * tile_patterns + pattern_];
      const double ratio = tile_.row_slopes[row * tile_patterns + pattern_] / value;
      sum += shape_.scaling == Scaling::by_caller ? ratio : value > 0 ? row_term(row) * ratio : 0;
    }
    return tile_.site_derivatives[pattern_] = sum;
  }

  /// Returns this pattern's part of one of the `Action::cross_products`. `row_scratch` must hold the site's likelihood,
  /// and `work_partials` the second branch.
  YOKE_ANYWHERE double cross_product(const Step& step, unsigned first_state, unsigned second_state) const {
    double sum = 0;
    for (unsigned category = 0; category < shape_.categories; ++category) {
      sum += tile_.numbers[step.category_factors + category] * propagate(step.first, category, first_state) *
             tile_.work_partials[index_of(category, second_state)];
    }
    return weighted(sum / tile_.row_scratch[pattern_]);
  }

  /// Returns `value` times the pattern's weight. A weight of 0 gives 0, even if the value is not finite.
  YOKE_ANYWHERE double weighted(double value) const {
    const double weight = tile_.pattern_weights()[pattern_];
    return weight == 0 ? 0 : weight * value;
  }

 private:
  YOKE_ANYWHERE std::size_t row_size() const { return std::size_t{shape_.categories_per_row()} * shape_.states; }
  YOKE_ANYWHERE Real* row_of(unsigned node, unsigned row) const {
    return tile_.partials(node) + index_of(row * shape_.categories_per_row(), 0);
  }

  YOKE_ANYWHERE void split_exponents(const Step& step, unsigned row) const {
    Real* values = row_of(step.destination, row);
    for (std::size_t i = 0; i < row_size() * tile_patterns; i += tile_patterns) {
      const Real before = step.first.node == none ? 0 : row_of(step.first.node, row)[i];
      int exponent = 0;
      values[i] = std::frexp(values[i], &exponent);
      row_of(step.second.node, row)[i] = before + static_cast<Real>(exponent);
    }
  }

  YOKE_ANYWHERE void merge_exponents(const Step& step, unsigned row) const {
    Step split = step;  // nvcc 12.0 cannot compile a designated initializer here
    split.first = step.second;
    split_exponents(split, row);
    Real* values = row_of(step.destination, row);
    const Real* exponents = row_of(step.second.node, row);
    constexpr double bound = 0x1p30;
    double largest = -bound;
    for (std::size_t i = 0; i < row_size() * tile_patterns; i += tile_patterns) {
      if (values[i] > 0) largest = std::fmin(std::fmax(largest, static_cast<double>(exponents[i])), bound);
    }
    if (largest == -bound) return;
    for (std::size_t i = 0; i < row_size() * tile_patterns; i += tile_patterns) {
      values[i] = static_cast<Real>(scale_down(values[i], exponents[i] - largest));
    }
    add_to(scale(step.cumulative, row), static_cast<Exponent>(largest), 1);
  }

  /// Adds `sign * term` to `sum`. It wraps around on overflow, because a client's buffers may hold any values.
  YOKE_ANYWHERE static void add_to(Exponent& sum, Exponent term, Exponent sign) {
    using Bits = std::make_unsigned_t<Exponent>;
    sum = static_cast<Exponent>(static_cast<Bits>(sum) + static_cast<Bits>(term) * static_cast<Bits>(sign));
  }

  /// Returns value * 2^exponent. A positive exponent counts as 0.
  YOKE_ANYWHERE static double scale_down(double value, double exponent) {
    return std::ldexp(value, static_cast<int>(std::fmin(std::fmax(exponent, -4096.0), 0.0)));
  }

  YOKE_ANYWHERE Exponent& scale(unsigned index, unsigned row) const {
    return tile_.scale(index)[row * tile_patterns + pattern_];
  }
  YOKE_ANYWHERE double& row_term(unsigned row) const { return tile_.row_terms[row * tile_patterns + pattern_]; }

  const TileView<Real>& tile_;
  const ProgramShape& shape_;
  unsigned pattern_;
  // The sum of the terms so far is likelihood_ * 2^exponent_.
  double likelihood_ = 0;
  double exponent_ = 0;
};

}  // namespace yoke::phylo::kernels
