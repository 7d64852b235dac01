#pragma once

// What all back ends share: a checked program with its memory, a view of one tile, and the formulas for matrices.

#include <cmath>
#include <type_traits>

#include "kernels/program.hpp"
#include "yoke/anywhere.hpp"

namespace yoke::phylo::kernels {

/// A reproducible sum over tiles. Each term is split into a multiple of 2^-12 and a rest that is rounded to a multiple
/// of 2^-46. Such doubles add exactly, for up to 2^20 tiles and a sum of up to 2^41. So the result does not depend on
/// the order of the tiles, or on how they are divided over threads and devices.
struct ExactSum {
  YOKE_ANYWHERE static ExactSum of(double value) {
    const double coarse = std::rint(value * 0x1p12) * 0x1p-12;
    return {coarse, std::isfinite(coarse) ? std::rint((value - coarse) * 0x1p46) * 0x1p-46 : 0};
  }

  void operator+=(const ExactSum& other) {
    coarse += other.coarse;
    fine += other.fine;
  }
  double value() const { return coarse + fine; }

  double coarse = 0;
  double fine = 0;
};

/// One run of a checked program: its shape, and pointers to its steps and buffers in the device's memory.
struct Execution {
  /// The memory that a worker needs besides a tile's state: `work_partials`, the temporary buffers of partials,
  /// `row_terms`, `row_scratch` and `row_slopes` (see `TileView`).
  constexpr std::size_t temporaries_bytes() const {
    return (1 + shape.temporary_partials) * shape.partials_size() * shape.real_bytes +
           3 * shape.scale_size() * sizeof(double);
  }
  constexpr std::size_t workspace_bytes() const {
    return temporaries_bytes() + (resident ? 0 : shape.tile_state_bytes());
  }

  ProgramShape shape;
  /// Whether the tiles' state is in `store`, where it outlasts the task. Otherwise each worker keeps the state of its
  /// current tile in its workspace, and `store` holds only the matrices.
  bool resident = false;
  const MatrixStep* matrix_steps = nullptr;
  std::size_t matrix_step_count = 0;
  const Step* steps = nullptr;
  std::size_t step_count = 0;
  const double* numbers = nullptr;
  const std::byte* data = nullptr;
  std::byte* store = nullptr;
  double* returned_sites = nullptr;
};

/// The thresholds for rescaling partials of type `Real`.
template <class Real>
struct ScalingLimits {
  static constexpr bool single = std::is_same_v<Real, float>;

  /// A value below this may have lost digits, because the terms that were flushed to zero may not be negligible in it.
  static constexpr Real min_accurate = single ? 0x1p-104 : 0x1p-970;
  /// A scale row whose largest value is at least this gets the factor 1, which costs nothing to apply.
  static constexpr Real min_unscaled = single ? 0x1p-16 : 0x1p-64;
  /// A caller that scales floats itself needs all of their narrow range, so then every row is scaled.
  static constexpr bool scales_every_row(Scaling scaling) { return single && scaling == Scaling::by_caller; }
};

/// Pointers to the arrays of one tile. In each array, the pattern is the index that varies fastest.
template <class Real>
struct TileView {
  YOKE_ANYWHERE TileView(const Execution& execution, std::size_t index, std::byte* workspace)
      : shape(execution.shape),
        numbers(execution.numbers),
        work_partials(reinterpret_cast<Real*>(workspace)),
        row_terms(reinterpret_cast<double*>(work_partials + (1 + shape.temporary_partials) * shape.partials_size())),
        row_scratch(row_terms + shape.scale_size()),
        row_slopes(row_scratch + shape.scale_size()),
        data(execution.data + index * shape.tile_data_bytes()),
        matrices(reinterpret_cast<const Real*>(execution.store)),
        state(execution.resident ? execution.store + shape.matrices_bytes()
                                 : workspace + execution.temporaries_bytes()),
        state_tiles(execution.resident ? shape.stored_tiles() : 1),
        index_in_state(execution.resident ? index : 0),
        sites(execution.returned_sites ? execution.returned_sites + index * tile_patterns
                                       : part<double>(0, tile_patterns)),
        site_derivatives(part<double>(ProgramShape::site_derivatives_offset, tile_patterns)),
        patterns(index + 1 == shape.tiles ? shape.last_tile_patterns : tile_patterns),
        first_partials(part<Real>(shape.partials_offset(0), shape.partials_size())),
        partials_size(shape.partials_size()),
        partials_stride(state_tiles * partials_size),
        matrix_width(shape.matrix_width()),
        matrix_size(shape.matrix_size()) {}

  /// Returns this tile's piece of the array that begins at byte `offset` of the state, with `size` elements a tile.
  template <class T>
  YOKE_ANYWHERE T* part(std::size_t offset, std::size_t size) const {
    return reinterpret_cast<T*>(state + offset * state_tiles) + index_in_state * size;
  }

  YOKE_ANYWHERE const double* pattern_weights() const { return reinterpret_cast<const double*>(data); }
  YOKE_ANYWHERE bool is_tip(unsigned node) const { return node < shape.tips; }
  /// Returns a tip's code for each pattern. A client may send any bytes, so clamp each to below `shape.codes`.
  YOKE_ANYWHERE const std::uint8_t* codes(unsigned tip) const {
    return reinterpret_cast<const std::uint8_t*>(data + ProgramShape::tip_offset(tip));
  }
  YOKE_ANYWHERE Real* partials(unsigned node) const {
    const unsigned buffer = node - shape.tips;
    return buffer < shape.partials ? first_partials + buffer * partials_stride
                                   : work_partials + (1 + buffer - shape.partials) * partials_size;
  }
  YOKE_ANYWHERE Exponent* scale(unsigned index) const {
    return part<Exponent>(shape.scale_offset(index), shape.scale_size());
  }
  YOKE_ANYWHERE const Real* matrix(unsigned index, unsigned category) const {
    return matrices + index * matrix_size + category * matrix_width * shape.states;
  }

  ProgramShape shape;
  const double* numbers;
  /// A buffer of partials for intermediate products. The temporary buffers follow it.
  Real* work_partials;
  /// For each scale row and pattern: the value of the last term. After `Action::sum_logs`, it is that term's fraction
  /// of the site's likelihood.
  double* row_terms;
  /// For each scale row and pattern: the exponent of the last term. The steps for derivatives reuse it for the row's
  /// likelihood.
  double* row_scratch;
  /// For each scale row and pattern: the derivative of that likelihood.
  double* row_slopes;
  const std::byte* data;
  const Real* matrices;
  std::byte* state;
  std::size_t state_tiles;
  std::size_t index_in_state;
  double* sites;
  double* site_derivatives;
  unsigned patterns;
  Real* first_partials;
  // Every step needs these, so they are computed once.
  std::size_t partials_size;
  std::size_t partials_stride;
  std::size_t matrix_width;
  std::size_t matrix_size;
};

/// The formulas that turn an eigensystem into the transition matrix of one branch and category, or into its derivative.
///
/// The matrix is P = I + V W, with W = (exp(L t) - I) V^-1. Separating the identity keeps short branches accurate, and
/// those of length 0 exact.
struct MatrixExponential {
  /// Row k of W is `own` times row k of V^-1, plus `other` times row `conjugate` of V^-1. For a real eigenvalue,
  /// `other` is 0.
  struct Factors {
    double own;
    double other;
    unsigned conjugate;
  };

  YOKE_ANYWHERE MatrixExponential(const Execution& execution, const MatrixStep& step, unsigned category)
      : states(execution.shape.states),
        vectors(execution.numbers + step.eigen_system + std::size_t{category} * step.eigen_stride),
        inverse(vectors + std::size_t{states} * states),
        rate(execution.numbers[step.category_rates + category]),
        time(rate * step.length > 1e100 ? 1e100 : rate * step.length),
        derivative(step.derivative) {}

  YOKE_ANYWHERE Factors factors(unsigned k) const {
    const double* values = inverse + std::size_t{states} * states;
    const double conjugate_offset = values[2 * states + k];
    const unsigned conjugate = conjugate_offset > 0 ? k + 1 : k - 1;
    const bool is_real = conjugate_offset == 0 || conjugate >= states;
    const double imaginary = is_real ? 0 : values[states + k];
    const double growth = derivative > 0 ? std::exp(values[k] * time) : std::expm1(values[k] * time);
    Factors found{growth, 0, is_real ? k : conjugate};
    if (!is_real) {
      const double angle = imaginary * time;
      const double half_sine = derivative > 0 ? 0 : std::sin(angle / 2);
      found.own = growth * std::cos(angle) - 2 * half_sine * half_sine;
      found.other = (derivative > 0 ? growth : growth + 1) * std::sin(angle);
    }
    for (unsigned order = 0; order < derivative; ++order) {  // multiply by the rate and the complex eigenvalue
      found = {rate * (found.own * values[k] - found.other * imaginary),
               rate * (found.own * imaginary + found.other * values[k]), found.conjugate};
    }
    return found;
  }

  /// Turns an entry of V W into the matrix's entry. Rounding can leave a probability just below 0, so it is clamped.
  YOKE_ANYWHERE double entry(double product, bool on_diagonal) const {
    if (derivative > 0) return product;
    const double probability = product + (on_diagonal ? 1 : 0);
    return probability < 0 ? 0 : probability;
  }

  /// Fills in a row's columns for missing data and for sets of states, from its columns for single states.
  template <class Real>
  YOKE_ANYWHERE void fill_ambiguous_columns(const Execution& execution, Real* row) const {
    row[states] = derivative > 0 ? 0 : 1;
    for (std::size_t code = states + 1; code < execution.shape.codes; ++code) {
      double sum = 0;
      for (unsigned state = 0; state < states; ++state) {
        sum += execution.numbers[(code - states - 1) * states + state] * row[state];
      }
      row[code] = static_cast<Real>(sum);
    }
  }

  unsigned states;
  const double* vectors;
  const double* inverse;
  double rate;
  double time;
  unsigned derivative;
};

template <class Real>
YOKE_ANYWHERE Real* matrix_row(const Execution& execution, unsigned matrix, unsigned category, unsigned state) {
  const ProgramShape& shape = execution.shape;
  return reinterpret_cast<Real*>(execution.store) + matrix * shape.matrix_size() +
         (std::size_t{category} * shape.states + state) * shape.matrix_width();
}

}  // namespace yoke::phylo::kernels
