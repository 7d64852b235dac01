#pragma once

// A checked program with its memory, as every back end sees it.

#include <cmath>
#include <type_traits>

#include "kernels/program.hpp"
#include "yoke/anywhere.hpp"

namespace yoke::phylo::kernels {

/// A sum over tiles. Both parts lie on a grid on which doubles add exactly, so the order of the tiles, and how they are
/// split over threads and devices, does not change a bit.
struct Sum {
  YOKE_ANYWHERE static Sum of(double value) {
    constexpr double grid = 0x1p34;  // exact for 2^20 tiles
    const double whole = std::rint(value);
    return {whole, std::isfinite(value) ? std::rint((value - whole) * grid) / grid : 0};
  }

  void operator+=(const Sum& other) {
    whole += other.whole;
    fraction += other.fraction;
  }
  double value() const { return whole + fraction; }

  double whole = 0;
  double fraction = 0;
};

struct Job {
  /// What a worker needs besides a tile's state: a spare buffer of partials, the passing ones, and each scale row's
  /// term.
  constexpr std::size_t spare_bytes() const {
    return (1 + shape.passing_partials) * shape.partials_size() * shape.real_bytes +
           2 * shape.scale_size() * sizeof(double);
  }
  constexpr std::size_t workspace_bytes() const { return spare_bytes() + (resident ? 0 : shape.tile_state_bytes()); }

  Shape shape;
  /// Otherwise each tile's state lies in its worker's workspace, and is gone with the next.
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

template <class Real>
struct Limits {
  static constexpr bool single = std::is_same_v<Real, float>;
  using Exponent = std::conditional_t<single, std::int32_t, std::int64_t>;

  /// Below this, what was flushed to zero beside a value could show in its digits.
  static constexpr Real least_trusted = single ? 0x1p-104 : 0x1p-970;
  /// Automatic scaling leaves values above this alone.
  static constexpr Real least_unscaled = single ? 0x1p-16 : 0x1p-64;
};

/// One tile's arrays. Each index by pattern is the last.
template <class Real>
struct Tile {
  using Exponent = typename Limits<Real>::Exponent;

  YOKE_ANYWHERE Tile(const Job& job, std::size_t index, std::byte* workspace)
      : shape(job.shape),
        numbers(job.numbers),
        spare(reinterpret_cast<Real*>(workspace)),
        shares(reinterpret_cast<double*>(spare + (1 + shape.passing_partials) * shape.partials_size())),
        notes(shares + shape.scale_size()),
        data(job.data + index * shape.tile_data_bytes()),
        matrices(reinterpret_cast<const Real*>(job.store)),
        state(job.resident ? job.store + shape.matrices_bytes() : workspace + job.spare_bytes()),
        state_tiles(job.resident ? shape.stored_tiles() : 1),
        place_in_state(job.resident ? index : 0),
        sites(job.returned_sites ? job.returned_sites + index * tile_patterns : part<double>(0, tile_patterns)),
        first_partials(part<Real>(shape.partials_offset(0), shape.partials_size())),
        partials_stride(state_tiles * shape.partials_size()) {}

  template <class T>
  YOKE_ANYWHERE T* part(std::size_t offset, std::size_t size) const {
    return reinterpret_cast<T*>(state + offset * state_tiles) + place_in_state * size;
  }

  YOKE_ANYWHERE const double* pattern_weights() const { return reinterpret_cast<const double*>(data); }
  YOKE_ANYWHERE bool is_tip(unsigned node) const { return node < shape.tips; }
  /// They come from any client, so they may pass `shape.codes`.
  YOKE_ANYWHERE const std::uint8_t* codes(unsigned tip) const {
    return reinterpret_cast<const std::uint8_t*>(data + Shape::tip_offset(tip));
  }
  YOKE_ANYWHERE Real* partials(unsigned node) const {
    const unsigned buffer = node - shape.tips;
    return buffer < shape.partials ? first_partials + buffer * partials_stride
                                   : spare + (1 + buffer - shape.partials) * shape.partials_size();
  }
  YOKE_ANYWHERE Exponent* scale(unsigned index) const {
    return part<Exponent>(shape.scale_offset(index), shape.scale_size());
  }
  YOKE_ANYWHERE const Real* matrix(unsigned index, unsigned category) const {
    return matrices + index * shape.matrix_size() + category * shape.matrix_width() * shape.states;
  }

  Shape shape;
  const double* numbers;
  Real* spare;
  /// By scale row: the last term, and once that is concluded, its part of the site's likelihood times the weight.
  double* shares;
  /// Likewise: that term's exponent, and during a slope, its share over its value.
  double* notes;
  const std::byte* data;
  const Real* matrices;
  std::byte* state;
  std::size_t state_tiles;
  std::size_t place_in_state;
  double* sites;
  Real* first_partials;
  std::size_t partials_stride;
};

/// How a matrix follows from an eigensystem: P = I + V W, where row k of W is `own` times that of the inverse plus
/// `other` times that of its conjugate. Taking I out keeps short branches accurate, and those of length 0 exact.
struct Spectrum {
  struct Factors {
    double own;
    double other;
    unsigned conjugate;
  };

  YOKE_ANYWHERE Spectrum(const Job& job, const MatrixStep& step, unsigned category)
      : states(job.shape.states),
        vectors(job.numbers + step.eigen_system),
        inverse(vectors + std::size_t{states} * states),
        rate(job.numbers[step.category_rates + category]),
        time(rate * step.length > 1e100 ? 1e100 : rate * step.length),
        derivative(step.derivative != 0) {}

  YOKE_ANYWHERE Factors factors(unsigned k) const {
    const double* values = inverse + std::size_t{states} * states;
    if (derivative) return {rate * values[k] * std::exp(values[k] * time), 0, k};
    const double growth = std::expm1(values[k] * time);
    const double way = values[2 * states + k];
    const unsigned conjugate = way > 0 ? k + 1 : k - 1;
    if (way == 0 || conjugate >= states) return {growth, 0, k};
    const double angle = values[states + k] * time;
    const double half_sine = std::sin(angle / 2);
    return {growth * std::cos(angle) - 2 * half_sine * half_sine, (growth + 1) * std::sin(angle), conjugate};
  }

  /// From an entry of V W. Rounding can leave a probability just below 0.
  YOKE_ANYWHERE double entry(double product, bool on_diagonal) const {
    if (derivative) return product;
    const double probability = product + (on_diagonal ? 1 : 0);
    return probability < 0 ? 0 : probability;
  }

  /// Fills in a row's codes from its states.
  template <class Real>
  YOKE_ANYWHERE void complete(const Job& job, Real* row) const {
    row[states] = derivative ? 0 : 1;
    for (std::size_t code = states + 1; code < job.shape.codes; ++code) {
      double sum = 0;
      for (unsigned state = 0; state < states; ++state) {
        sum += job.numbers[(code - states - 1) * states + state] * row[state];
      }
      row[code] = static_cast<Real>(sum);
    }
  }

  unsigned states;
  const double* vectors;
  const double* inverse;
  double rate;
  double time;
  bool derivative;
};

template <class Real>
YOKE_ANYWHERE Real* matrix_row(const Job& job, unsigned matrix, unsigned category, unsigned state) {
  const Shape& shape = job.shape;
  return reinterpret_cast<Real*>(job.store) + matrix * shape.matrix_size() +
         (std::size_t{category} * shape.states + state) * shape.matrix_width();
}

}  // namespace yoke::phylo::kernels
