#pragma once

// One evaluation for a tile of 32 waters or solute atoms, by one block. Each lane has one of them, and the warps divide
// its partners. There is no third law here: twice the pairs cost less than adding to other tiles' forces would, and all
// sums keep a fixed order.

#include "kernels/job.hpp"
#include "kernels/motion.hpp"
#include "kernels/triple.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::solvate::kernels::gpu {

using Number = double;
YOKE_ANYWHERE inline double number(double value) { return value; }
YOKE_ANYWHERE inline double root(double square) { return std::sqrt(square); }
YOKE_ANYWHERE inline double arc_cosine(double cosine) { return std::acos(cosine); }
YOKE_ANYWHERE inline double larger(double a, double b) { return std::fmax(a, b); }
YOKE_ANYWHERE inline double smaller(double a, double b) { return std::fmin(a, b); }

#include "kernels/terms-inl.hpp"

inline constexpr unsigned tile_size = 32;
inline constexpr unsigned warps = 8;
inline constexpr unsigned block_threads = warps * tile_size;
inline constexpr unsigned tally_size = term_count + 1;

constexpr unsigned tiles_for(unsigned count) { return (count + tile_size - 1) / tile_size; }
/// Those of the solute come first.
constexpr unsigned tiles_of(const Shape& shape) { return tiles_for(shape.solute_atoms) + tiles_for(shape.waters); }

/// What a block is to do for a tile.
struct Evaluating {
  const Model& model;
  const double* positions;
  bool with_solute_terms;
  bool tallies;
};

template <class Real>
struct Shared {
  /// A water's nine coordinates, or an atom's three with its charge, repulsion and dispersion.
  struct alignas(16) Partner {
    std::array<Real, sizeof(Real) == 4 ? 12 : 10> numbers;
  };

  std::array<Partner, block_threads> partners;
  std::array<std::array<std::array<double, tile_size>, 9>, warps> forces;
  /// In fixed point, where the order of atomic additions changes no bit.
  std::array<std::array<unsigned long long, tile_size>, 3> bonded_forces;
  std::array<std::array<double, tally_size>, warps> tallies;
  unsigned ticket;
};

__device__ inline double fast_inverse_root(double square) { return rsqrt(square); }
/// The hardware's is off by up to two units in the last place, and not evenly; energies take Newton's step.
__device__ inline float fast_inverse_root(float square) { return rsqrtf(square); }

template <class Real>
class Tile {
 public:
  __device__ Tile(const Evaluating& job, unsigned index)
      : job_(job),
        shape_(job.model.shape),
        shared_(cuda::shared_memory<Shared<Real>>()),
        is_water_(index >= tiles_for(shape_.solute_atoms)),
        own_((is_water_ ? index - tiles_for(shape_.solute_atoms) : index) * tile_size + lane()),
        is_present_(own_ < (is_water_ ? shape_.waters : shape_.solute_atoms)) {}

  /// Calls `use(axis, place, force)` once for each coordinate of the tile, which returns its kinetic energy. Afterwards
  /// the block is in step.
  template <class Use>
  __device__ void evaluate(Use use) {
    if (lane() < tally_size) shared_.tallies[warp()][lane()] = 0;
    if (warp() < 3) shared_.bonded_forces[warp()][lane()] = 0;
    __syncthreads();
    if (is_water_) {
      job_.tallies ? on_waters<true>() : on_waters<false>();
    } else {
      on_solute();
    }
    __syncthreads();
    double kinetic = 0;
    for (unsigned row = warp(); is_present_ && row < (is_water_ ? 9 : 3); row += warps) {
      double force =
          is_water_ ? 0 : static_cast<double>(static_cast<long long>(shared_.bonded_forces[row][lane()])) / unit;
      for (unsigned part = 0; part < warps; ++part) force += shared_.forces[part][row][lane()];
      kinetic += use(row % 3, is_water_ ? shape_.water_place(row / 3, own_) : own_, force);
    }
    count(term_count, kinetic);
    __syncthreads();
  }

  /// The terms and then the kinetic energy, once `evaluate` is done.
  __device__ double tally(unsigned slot) const {
    double sum = 0;
    for (unsigned part = 0; part < warps; ++part) sum += shared_.tallies[part][slot];
    return sum;
  }

 private:
  using Vector = Triple<Real>;
  static constexpr double unit = 0x1p32;
  static constexpr double water_charges = coulomb_constant * tip3p::hydrogen_charge * tip3p::hydrogen_charge;

  struct Sums {
    Real coulomb = 0;
    Real lennard_jones = 0;
  };

  __device__ static unsigned lane() { return threadIdx.x % tile_size; }
  __device__ static unsigned warp() { return threadIdx.x / tile_size; }

  __device__ Vector3 position(std::size_t place) const { return vector_at(job_.positions, shape_.places(), place); }
  /// Floats are measured from an atom, so that they lose no digits where the droplet lies far out.
  __device__ Vector from_origin(std::size_t place) const {
    const Vector3 offset = position(place) - position(0);
    return {static_cast<Real>(offset.x), static_cast<Real>(offset.y), static_cast<Real>(offset.z)};
  }
  __device__ Vector staged(unsigned partner, unsigned site) const {
    const auto& numbers = shared_.partners[partner].numbers;
    return {numbers[3 * site], numbers[3 * site + 1], numbers[3 * site + 2]};
  }
  __device__ void stage(unsigned site, const Vector& vector) {
    auto& numbers = shared_.partners[threadIdx.x].numbers;
    numbers[3 * site] = vector.x;
    numbers[3 * site + 1] = vector.y;
    numbers[3 * site + 2] = vector.z;
  }
  __device__ void hand_in(unsigned site, const Vector3& force) {
    shared_.forces[warp()][3 * site][lane()] = force.x;
    shared_.forces[warp()][3 * site + 1][lane()] = force.y;
    shared_.forces[warp()][3 * site + 2][lane()] = force.z;
  }
  __device__ static Vector3 widened(const Vector& vector) { return {vector.x, vector.y, vector.z}; }

  /// The whole warp calls it.
  __device__ void count(unsigned slot, double energy) {
    if (!job_.tallies) return;
    for (unsigned distance = tile_size / 2; distance > 0; distance /= 2) {
      energy += __shfl_down_sync(~0U, energy, distance);
    }
    if (lane() == 0) shared_.tallies[warp()][slot] += energy;
  }
  __device__ void count(Term term, double energy) { count(static_cast<unsigned>(term), energy); }
  __device__ void count_own(Term term, double energy) { count(term, is_present_ ? energy : 0); }

  /// Each thread calls `put(partner)` for one, and then `meet(place in shared memory, partner)` for its warp's share.
  template <class Put, class Meet>
  __device__ void for_partners(unsigned total, Put put, Meet meet) {
    for (unsigned first = 0; first < total; first += block_threads) {
      if (first + threadIdx.x < total) put(first + threadIdx.x);
      __syncthreads();
      const unsigned batch = min(unsigned{block_threads}, total - first);
      for (unsigned index = warp(); index < batch; index += warps) meet(index, first + index);
      __syncthreads();
    }
  }

  template <class Meet>
  __device__ void for_waters(Meet meet) {
    const auto put = [&](unsigned water) {
      for (unsigned site = 0; site < 3; ++site) stage(site, from_origin(shape_.water_place(site, water)));
    };
    for_partners(shape_.waters, put, meet);
  }

  /// The force on the atom that `apart` points to. With `Disperses`, `terms` has charges, repulsion and dispersion;
  /// else only the charges count.
  template <bool Tallies, bool Disperses>
  __device__ static Vector pull(const Vector& apart, const Vector& terms, Sums& sums) {
    const Real square = apart.dot(apart);
    const Real inverse = fast_inverse_root(square);
    const Real second = inverse * inverse;
    Real scale = terms.x * inverse;
    const Real exact = inverse + inverse * Real(0.5) * (1 - square * second);
    if (Tallies) sums.coulomb += terms.x * exact;
    if (Disperses) {
      const Real sixth = second * second * second;
      scale += (12 * terms.y * sixth - 6 * terms.z) * sixth;
      const Real exact_sixth = exact * exact * exact * exact * exact * exact;
      if (Tallies) sums.lennard_jones += (terms.y * exact_sixth - terms.z) * exact_sixth;
    }
    return apart * (scale * second);
  }

  /// Of a solute atom with a water's oxygen.
  __device__ Vector terms_of(unsigned atom) const {
    const Model& model = job_.model;
    return {static_cast<Real>(-2 * coulomb_constant * tip3p::hydrogen_charge * model.of_atom(Layout::charge, atom)),
            static_cast<Real>(model.of_atom(Layout::repulsion, atom)),
            static_cast<Real>(model.of_atom(Layout::dispersion, atom))};
  }

  template <bool Tallies>
  __device__ void on_waters() {
    const unsigned water = min(own_, shape_.waters - 1);
    std::array<Vector, 3> at;
    std::array<Vector, 3> force{};
#pragma unroll
    for (unsigned site = 0; site < 3; ++site) at[site] = from_origin(shape_.water_place(site, water));

    double coulomb = 0;
    double lennard_jones = 0;
    for_waters([&](unsigned index, unsigned other) {
      if (other == water) return;
      constexpr Vector oxygens{4, Real(tip3p::repulsion / water_charges), Real(tip3p::dispersion / water_charges)};
      Sums sums;
      force[0] = force[0] + pull<Tallies, true>(at[0] - staged(index, 0), oxygens, sums);
#pragma unroll
      for (unsigned pair = 1; pair < 9; ++pair) {
        const Vector charges{Real(pair / 3 == 0 || pair % 3 == 0 ? -2 : 1), 0, 0};
        force[pair / 3] = force[pair / 3] + pull<Tallies, false>(at[pair / 3] - staged(index, pair % 3), charges, sums);
      }
      if (Tallies) coulomb += sums.coulomb;
      if (Tallies) lennard_jones += sums.lennard_jones;
    });
    count_own(Term::water_water_coulomb, coulomb * water_charges / 2);
    count_own(Term::water_water_lj, lennard_jones * water_charges / 2);

#pragma unroll
    for (unsigned site = 0; site < 3; ++site) force[site] = force[site] * Real(water_charges);
    Sums sums;
    const auto put = [&](unsigned atom) {
      stage(0, from_origin(atom));
      stage(1, terms_of(atom));
    };
    for_partners(shape_.solute_atoms, put, [&](unsigned index, unsigned /*atom*/) {
      const Vector terms = staged(index, 1);
      force[0] = force[0] + pull<Tallies, true>(at[0] - staged(index, 0), terms, sums);
      force[1] = force[1] + pull<Tallies, false>(at[1] - staged(index, 0), terms * Real(-0.5), sums);
      force[2] = force[2] + pull<Tallies, false>(at[2] - staged(index, 0), terms * Real(-0.5), sums);
    });
    count_own(Term::solute_water_coulomb, sums.coulomb);
    count_own(Term::solute_water_lj, sums.lennard_jones);

    // The last warp has had the fewest partners.
    Sites<3> own_forces{};
    if (warp() == warps - 1) own_forces = on_single_water(water);
#pragma unroll
    for (unsigned site = 0; site < 3; ++site) hand_in(site, own_forces[site] + widened(force[site]));
  }

  __device__ Sites<3> on_single_water(unsigned water) {
    const auto at = [&](unsigned site) { return position(shape_.water_place(site, water)); };
    const WaterEffect effect = water_effect({at(0), at(1), at(2)}, shape_.wall_radius, 1);
    count_own(Term::water_bond, effect.bonds);
    count_own(Term::water_angle, effect.angle);
    count_own(Term::wall, effect.wall);
    return effect.forces;
  }

  __device__ void on_solute() {
    const unsigned atom = min(own_, shape_.solute_atoms - 1);
    const Vector at = from_origin(atom);
    const Vector terms = terms_of(atom);
    Vector from_water{};
    for_waters([&](unsigned index, unsigned /*water*/) {
      Sums unused;
      from_water = from_water + pull<false, true>(at - staged(index, 0), terms, unused) +
                   pull<false, false>(at - staged(index, 1), terms * Real(-0.5), unused) +
                   pull<false, false>(at - staged(index, 2), terms * Real(-0.5), unused);
    });
    Vector3 force = widened(from_water);
    if (shape_.waters > 0 && warp() == warps - 1) {
      const Tether tether(job_.model, job_.positions);
      const Vector3 per_mass{tether.force_per_mass(0), tether.force_per_mass(1), tether.force_per_mass(2)};
      force = force + per_mass * job_.model.of_atom(Layout::mass, atom);
      count(Term::tether, own_ == 0 ? tether.energy() : 0);
    }
    if (job_.with_solute_terms) {
      force = force + from_solute_pairs(atom);
      add_bonded_terms();
    }
    hand_in(0, force);
  }

  __device__ Vector3 from_solute_pairs(unsigned atom) {
    Vector3 force{};
    Energy energy;
    for (unsigned other = warp(); other < shape_.solute_atoms; other += warps) {
      const auto column = [&](Layout::PairColumn which) { return job_.model.of_pair(which, other, atom); };
      const PairEffect effect = pair_effect(position(atom) - position(other), column(Layout::pair_charges),
                                            column(Layout::pair_repulsion), column(Layout::pair_dispersion));
      force = force + effect.force;
      const double is_14 = job_.tallies ? column(Layout::pair_is_14) : 0;
      energy[Term::coulomb14] += effect.coulomb * is_14;
      energy[Term::coulomb] += effect.coulomb * (1 - is_14);
      energy[Term::lj14] += effect.lennard_jones * is_14;
      energy[Term::lj] += effect.lennard_jones * (1 - is_14);
    }
    count_own(Term::coulomb14, energy[Term::coulomb14] / 2);
    count_own(Term::coulomb, energy[Term::coulomb] / 2);
    count_own(Term::lj14, energy[Term::lj14] / 2);
    count_own(Term::lj, energy[Term::lj] / 2);
    return force;
  }

  __device__ void add_bonded_terms() {
    const Layout& layout = job_.model.layout;
    const auto column = [&](const Columns& table, std::size_t which, unsigned row) {
      return job_.model.numbers[table.at(which, row)];
    };
    // They begin at different warps, which so share a small molecule's terms.
    add_bonded<4>(Term::torsion, layout.torsion_atoms, 0, [&](const Sites<4>& at, unsigned row) {
      return torsion_effect(at, shape_.harmonics,
                            [&](std::size_t which) { return column(layout.torsions, which, row); });
    });
    add_bonded<3>(Term::angle, layout.angle_atoms, 4, [&](const Sites<3>& at, unsigned row) {
      return angle_effect(at, column(layout.angles, Layout::stiffness, row), column(layout.angles, Layout::rest, row));
    });
    add_bonded<2>(Term::bond, layout.bond_atoms, 2, [&](const Sites<2>& at, unsigned row) {
      return bond_effect(at, column(layout.bonds, Layout::stiffness, row), column(layout.bonds, Layout::rest, row));
    });
  }

  /// Every tile works out the terms that touch it. The tile of a term's first atom counts its energy.
  template <std::size_t Atoms, class EffectOf>
  __device__ void add_bonded(Term term, const Columns& members, unsigned warps_skipped, EffectOf effect_of) {
    double energy = 0;
    for (unsigned row = (threadIdx.x + warps_skipped * tile_size) % block_threads; row < members.rows;
         row += block_threads) {
      const auto atom = [&](unsigned slot) { return job_.model.member(members, slot, row); };
      const auto is_here = [&](unsigned slot) { return atom(slot) / tile_size == own_ / tile_size; };
      bool touches = false;
      for (unsigned slot = 0; slot < Atoms; ++slot) touches = touches || is_here(slot);
      if (!touches) continue;
      Sites<Atoms> at;
#pragma unroll
      for (unsigned slot = 0; slot < Atoms; ++slot) at[slot] = position(atom(slot));
      const Effect<Atoms> effect = effect_of(at, row);
      if (is_here(0)) energy += effect.energy;
#pragma unroll
      for (unsigned slot = 0; slot < Atoms; ++slot) {
        if (is_here(slot)) add_in_fixed_point(atom(slot) % tile_size, point_at(effect.forces[slot]));
      }
    }
    count(term, energy);
  }

  __device__ void add_in_fixed_point(std::size_t atom_lane, const Point& force) {
    constexpr double greatest = 1e8;
#pragma unroll
    for (unsigned axis = 0; axis < 3; ++axis) {
      const auto whole = static_cast<long long>(smaller(larger(force[axis], -greatest), greatest) * unit);
      atomicAdd(&shared_.bonded_forces[axis][atom_lane], static_cast<unsigned long long>(whole));
    }
  }

  const Evaluating& job_;
  const Shape& shape_;
  Shared<Real>& shared_;
  bool is_water_;
  unsigned own_;
  bool is_present_;
};

}  // namespace yoke::solvate::kernels::gpu
