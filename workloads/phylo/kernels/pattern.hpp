#pragma once

// What the steps mean, for one site pattern. The reference is these functions in loops, and a GPU's threads use them
// wherever time does not matter.

#include "kernels/job.hpp"

namespace yoke::phylo::kernels {

template <class Real>
class Pattern {
 public:
  using Exponent = typename Limits<Real>::Exponent;

  YOKE_ANYWHERE Pattern(const Tile<Real>& tile, unsigned pattern) : tile_(tile), shape_(tile.shape), at_(pattern) {}

  /// Where this pattern's value lies in a buffer of partials.
  YOKE_ANYWHERE std::size_t place(unsigned category, unsigned state) const {
    return (std::size_t{category} * shape_.states + state) * tile_patterns + at_;
  }

  YOKE_ANYWHERE Real through(Branch branch, unsigned category, unsigned state) const {
    if (branch.node == none) return 1;
    if (branch.matrix == none) return tile_.partials(branch.node)[place(category, state)];
    const Real* row = tile_.matrix(branch.matrix, category) + state * shape_.matrix_width();
    if (tile_.is_tip(branch.node)) {
      const unsigned code = tile_.codes(branch.node)[at_];
      return row[code < shape_.codes ? code : shape_.codes - 1];
    }
    Real sum = 0;
    for (unsigned child = 0; child < shape_.states; ++child) {
      sum += row[child] * tile_.partials(branch.node)[place(category, child)];
    }
    return sum;
  }

  /// The second half of `combine`, for one scale row.
  YOKE_ANYWHERE void rescale(const Step& step, unsigned row) const {
    if (step.scale_write == none && step.scale_read == none) return;
    Real* values = row_of(step.destination, row);
    const std::size_t count = row_size();
    Real peak = 0;
    for (std::size_t i = 0; i < count; ++i) peak = std::fmax(peak, values[i * tile_patterns]);

    const bool automatic = shape_.scaling == Scaling::automatic;
    const bool underflows = !automatic && peak < Limits<Real>::least_trusted;
    Exponent exponent = 0;
    if (step.scale_write == none) {
      exponent = scale(step.scale_read, row);
    } else {
      const bool left_alone = automatic ? peak == 0 || peak >= Limits<Real>::least_unscaled : underflows;
      if (!left_alone) exponent = std::ilogb(peak);
      scale(step.scale_write, row) = exponent;
      if (step.cumulative != none) add_to(scale(step.cumulative, row), exponent, 1);
    }
    for (std::size_t i = 0; i < count && (underflows || exponent != 0); ++i) {
      Real& value = values[i * tile_patterns];
      value = underflows ? 0 : std::ldexp(value, static_cast<int>(0U - static_cast<unsigned>(exponent)));
    }
  }

  /// Any of the steps that involve no branch and no sum, for one scale row.
  YOKE_ANYWHERE void change_scale(const Step& step, unsigned row) const {
    if (step.action == Action::set_exponents_aside) return set_exponents_aside(step, row);
    if (step.action == Action::bring_exponents_back) return bring_exponents_back(step, row);
    Exponent& changed = scale(step.destination, row);
    if (step.action == Action::clear_scale) {
      changed = 0;
    } else {
      add_to(changed, scale(step.scale_read, row), step.action == Action::add_scale ? 1 : -1);
    }
  }

  /// The likelihood of `values` within one scale row.
  YOKE_ANYWHERE double weigh(const Step& step, const Real* values, unsigned row) const {
    const double* weights = tile_.numbers + step.weights;
    const double* frequencies = weights + shape_.categories;
    Real sum = 0;
    for (unsigned i = 0; i < shape_.categories_per_row(); ++i) {
      const unsigned category = row * shape_.categories_per_row() + i;
      for (unsigned state = 0; state < shape_.states; ++state) {
        sum += static_cast<Real>(weights[category] * frequencies[state]) * values[place(category, state)];
      }
    }
    return sum;
  }

  /// With the branches' product in the spare buffer.
  YOKE_ANYWHERE void add_term(const Step& step) {
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      const double value = share(row) = weigh(step, tile_.spare, row);
      const double exponent = step.scale_read == none ? 0 : static_cast<double>(scale(step.scale_read, row));
      tile_.notes[row * tile_patterns + at_] = exponent;
      if (value == 0) continue;
      const double larger = likelihood_ == 0 ? exponent : std::fmax(exponent, exponent_);
      likelihood_ = shrunk(likelihood_, exponent_ - larger) + shrunk(value, exponent - larger);
      exponent_ = larger;
    }
  }

  /// Returns the pattern's part of the sum.
  YOKE_ANYWHERE double conclude() {
    if (shape_.scaling == Scaling::by_caller && likelihood_ < Limits<Real>::least_trusted) likelihood_ = 0;
    const double weight = tile_.pattern_weights()[at_];
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      const double part = shrunk(share(row), tile_.notes[row * tile_patterns + at_] - exponent_);
      share(row) = likelihood_ > 0 ? weight * part / likelihood_ : 0;
    }
    const double logarithm = tile_.sites[at_] = std::log(likelihood_) + exponent_ * M_LN2;
    likelihood_ = exponent_ = 0;
    return weight == 0 ? 0 : weight * logarithm;
  }

  // A slope weighs the spare buffer twice: with the branch's matrix in it, and then with the derivative.

  YOKE_ANYWHERE void begin_slope(const Step& step) const {
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      const double value = weigh(step, tile_.spare, row);
      tile_.notes[row * tile_patterns + at_] = value > 0 ? share(row) / value : 0;
    }
  }
  YOKE_ANYWHERE double end_slope(const Step& step) const {
    double slope = 0;
    for (unsigned row = 0; row < shape_.scale_rows(); ++row) {
      slope += tile_.notes[row * tile_patterns + at_] * weigh(step, tile_.spare, row);
    }
    return slope;
  }

 private:
  YOKE_ANYWHERE std::size_t row_size() const { return std::size_t{shape_.categories_per_row()} * shape_.states; }
  YOKE_ANYWHERE Real* row_of(unsigned node, unsigned row) const {
    return tile_.partials(node) + place(row * shape_.categories_per_row(), 0);
  }

  YOKE_ANYWHERE void set_exponents_aside(const Step& step, unsigned row) const {
    Real* values = row_of(step.destination, row);
    for (std::size_t i = 0; i < row_size() * tile_patterns; i += tile_patterns) {
      const Real before = step.first.node == none ? 0 : row_of(step.first.node, row)[i];
      int exponent = 0;
      values[i] = std::frexp(values[i], &exponent);
      row_of(step.second.node, row)[i] = before + static_cast<Real>(exponent);
    }
  }

  YOKE_ANYWHERE void bring_exponents_back(const Step& step, unsigned row) const {
    set_exponents_aside({.destination = step.destination, .first = step.second, .second = step.second}, row);
    Real* values = row_of(step.destination, row);
    const Real* exponents = row_of(step.second.node, row);
    constexpr double bound = 0x1p30;
    double largest = -bound;
    for (std::size_t i = 0; i < row_size() * tile_patterns; i += tile_patterns) {
      if (values[i] > 0) largest = std::fmin(std::fmax(largest, static_cast<double>(exponents[i])), bound);
    }
    if (largest == -bound) return;
    for (std::size_t i = 0; i < row_size() * tile_patterns; i += tile_patterns) {
      values[i] = static_cast<Real>(shrunk(values[i], exponents[i] - largest));
    }
    add_to(scale(step.cumulative, row), static_cast<Exponent>(largest), 1);
  }

  /// A client's buffers can hold anything, so this wraps.
  YOKE_ANYWHERE static void add_to(Exponent& sum, Exponent term, Exponent sign) {
    using Bits = std::make_unsigned_t<Exponent>;
    sum = static_cast<Exponent>(static_cast<Bits>(sum) + static_cast<Bits>(term) * static_cast<Bits>(sign));
  }

  YOKE_ANYWHERE static double shrunk(double value, double exponent) {
    return std::ldexp(value, static_cast<int>(std::fmin(std::fmax(exponent, -4096.0), 0.0)));
  }

  YOKE_ANYWHERE Exponent& scale(unsigned index, unsigned row) const {
    return tile_.scale(index)[row * tile_patterns + at_];
  }
  YOKE_ANYWHERE double& share(unsigned row) const { return tile_.shares[row * tile_patterns + at_]; }

  const Tile<Real>& tile_;
  const Shape& shape_;
  unsigned at_;
  // The terms so far come to likelihood_ * 2^exponent_.
  double likelihood_ = 0;
  double exponent_ = 0;
};

}  // namespace yoke::phylo::kernels
