#pragma once

// Computes the forces on a tile of 32 waters or 32 solute atoms, in one thread block.
//
// Each lane of a warp owns one water or atom, and the warps divide its interaction partners among them. Newton's third
// law is not used: computing each pair twice costs less than adding to the forces of other tiles, and it keeps every
// sum in a fixed order.

#include "kernels/backends.hpp"
#include "kernels/cuda/bonded.cuh"
#include "kernels/hybrid_monte_carlo.hpp"

namespace yoke::solvate::kernels::gpu {

using namespace scalar;

inline constexpr unsigned tile_size = 32;
inline constexpr unsigned warps = 8;
inline constexpr unsigned block_threads = warps * tile_size;
inline constexpr unsigned energy_count = term_count + 1;

constexpr unsigned tiles_for(unsigned count) { return (count + tile_size - 1) / tile_size; }
/// Returns the number of tiles in the system. The solute's tiles come before the waters'.
constexpr unsigned tiles_of(const SystemShape& shape) {
  return tiles_for(shape.solute_atoms) + tiles_for(shape.waters);
}

/// The inputs of one force evaluation.
struct TileArgs {
  const ForceFieldView& force_field;
  const double* positions;
  bool with_solute_terms;
  bool with_energy;
};

/// The layout of a block's shared memory.
template <class Real>
struct BlockMemory {
  /// Either a water's nine coordinates, or a solute atom's three followed by its charge, repulsion and dispersion.
  struct alignas(16) Partner {
    std::array<Real, sizeof(Real) == 4 ? 12 : 10> numbers;
  };

  std::array<Partner, block_threads> partners;
  std::array<std::array<std::array<double, tile_size>, 9>, warps> forces;
  std::array<unsigned long long, std::size_t{3} * tile_size> bonded_forces;  ///< In fixed point, axis by axis.
  std::array<std::array<double, energy_count>, warps> energy_rows;
  unsigned ticket;
};

__device__ inline double fast_inverse_sqrt(double square) { return rsqrt(square); }
/// The hardware's result has a biased error of up to two units in the last place, so energies add a Newton step.
__device__ inline float fast_inverse_sqrt(float square) { return rsqrtf(square); }

/// One thread's part in the force evaluation of a tile. All threads of the block must construct and evaluate it.
template <class Real>
class Tile {
 public:
  __device__ Tile(const TileArgs& args, unsigned index)
      : args_(args),
        shape_(args.force_field.shape),
        shared_(cuda::shared_memory<BlockMemory<Real>>()),
        is_water_(index >= tiles_for(shape_.solute_atoms)),
        own_((is_water_ ? index - tiles_for(shape_.solute_atoms) : index) * tile_size + lane()),
        is_present_(own_ < (is_water_ ? shape_.waters : shape_.solute_atoms)) {}

  /// Computes the forces, and calls `use(axis, slot, force)` once for each coordinate of the tile. `use` returns that
  /// coordinate's kinetic energy. The block is synchronised on return.
  template <class Use>
  __device__ void evaluate(Use use) {
    if (lane() < energy_count) shared_.energy_rows[warp()][lane()] = 0;
    if (warp() < 3) shared_.bonded_forces[threadIdx.x] = 0;
    __syncthreads();
    if (is_water_) {
      args_.with_energy ? add_forces_on_waters<true>() : add_forces_on_waters<false>();
    } else {
      add_forces_on_solute();
    }
    __syncthreads();
    double kinetic = 0;
    for (unsigned row = warp(); is_present_ && row < (is_water_ ? 9 : 3); row += warps) {
      double force = is_water_ ? 0 : from_fixed_point(shared_.bonded_forces[row * tile_size + lane()]);
      for (unsigned part = 0; part < warps; ++part) force += shared_.forces[part][row][lane()];
      kinetic += use(row % 3, is_water_ ? shape_.water_slot(row / 3, own_) : own_, force);
    }
    add_energy(term_count, kinetic);
    __syncthreads();
  }

  /// Returns one of the tile's energies after `evaluate`. The entries are the `Term`s, and then the kinetic energy.
  __device__ double energy_sum(unsigned entry) const {
    double sum = 0;
    for (unsigned part = 0; part < warps; ++part) sum += shared_.energy_rows[part][entry];
    return sum;
  }

 private:
  using Vector = Triple<Real>;
  static constexpr double water_charges = coulomb_constant * tip3p::hydrogen_charge * tip3p::hydrogen_charge;

  struct Sums {
    Real coulomb = 0;
    Real lennard_jones = 0;
  };

  __device__ static unsigned lane() { return threadIdx.x % tile_size; }
  __device__ static unsigned warp() { return threadIdx.x / tile_size; }

  __device__ Vector3 position(std::size_t slot) const { return vector_at(args_.positions, shape_.slots(), slot); }
  /// Returns a position relative to the first atom, so that floats lose no digits if the droplet is far from the
  /// origin.
  __device__ Vector from_origin(std::size_t slot) const {
    const Vector3 offset = position(slot) - position(0);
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
  __device__ void store_force(unsigned site, const Vector3& force) {
    shared_.forces[warp()][3 * site][lane()] = force.x;
    shared_.forces[warp()][3 * site + 1][lane()] = force.y;
    shared_.forces[warp()][3 * site + 2][lane()] = force.z;
  }
  __device__ static Vector3 widened(const Vector& vector) { return {vector.x, vector.y, vector.z}; }

  /// Adds the sum of `energy` over the warp to one of the tile's energies. All lanes of the warp must call it.
  __device__ void add_energy(unsigned entry, double energy) {
    if (!args_.with_energy) return;
    energy = warp_sum(energy);
    if (lane() == 0) shared_.energy_rows[warp()][entry] += energy;
  }
  __device__ void add_energy(Term term, double energy) { add_energy(static_cast<unsigned>(term), energy); }
  __device__ void add_own_energy(Term term, double energy) { add_energy(term, is_present_ ? energy : 0); }

  /// Goes through `total` partners in batches. Each thread copies one to shared memory with `stage_partner(partner)`.
  /// Each warp then calls `interact(index in shared memory, partner)` for its part of the batch.
  template <class StagePartner, class Interact>
  __device__ void for_partners(unsigned total, StagePartner stage_partner, Interact interact) {
    for (unsigned first = 0; first < total; first += block_threads) {
      if (first + threadIdx.x < total) stage_partner(first + threadIdx.x);
      __syncthreads();
      const unsigned batch = min(unsigned{block_threads}, total - first);
      for (unsigned index = warp(); index < batch; index += warps) interact(index, first + index);
      __syncthreads();
    }
  }

  template <class Interact>
  __device__ void for_waters(Interact interact) {
    const auto stage_partner = [&](unsigned water) {
      for (unsigned site = 0; site < 3; ++site) stage(site, from_origin(shape_.water_slot(site, water)));
    };
    for_partners(shape_.waters, stage_partner, interact);
  }

  /// Returns the nonbonded force on the atom that `apart` points to. `terms` holds the product of the charges, the
  /// repulsion and the dispersion. The last two are used only `WithLennardJones`.
  template <bool WithEnergy, bool WithLennardJones>
  __device__ static Vector pair_force(const Vector& apart, const Vector& terms, Sums& sums) {
    const Real square = apart.dot(apart);
    const Real inverse = fast_inverse_sqrt(square);
    const Real second = inverse * inverse;
    Real scale = terms.x * inverse;
    const Real exact = inverse + inverse * Real(0.5) * (1 - square * second);
    if (WithEnergy) sums.coulomb += terms.x * exact;
    if (WithLennardJones) {
      const Real sixth = second * second * second;
      scale += (12 * terms.y * sixth - 6 * terms.z) * sixth;
      const Real exact_sixth = exact * exact * exact * exact * exact * exact;
      if (WithEnergy) sums.lennard_jones += (terms.y * exact_sixth - terms.z) * exact_sixth;
    }
    return apart * (scale * second);
  }

  /// Returns the `terms` of `pair_force` for a solute atom and a water's oxygen.
  __device__ Vector oxygen_coefficients(unsigned atom) const {
    const ForceFieldView& force_field = args_.force_field;
    return {static_cast<Real>(-2 * coulomb_constant * tip3p::hydrogen_charge *
                              force_field.of_atom(TableLayout::charge, atom)),
            static_cast<Real>(force_field.of_atom(TableLayout::repulsion, atom)),
            static_cast<Real>(force_field.of_atom(TableLayout::dispersion, atom))};
  }

  template <bool WithEnergy>
  __device__ void add_forces_on_waters() {
    const unsigned water = min(own_, shape_.waters - 1);
    std::array<Vector, 3> at;
    std::array<Vector, 3> force{};
#pragma unroll
    for (unsigned site = 0; site < 3; ++site) at[site] = from_origin(shape_.water_slot(site, water));

    double coulomb = 0;
    double lennard_jones = 0;
    for_waters([&](unsigned index, unsigned other) {
      if (other == water) return;
      constexpr Vector oxygens{4, Real(tip3p::repulsion / water_charges), Real(tip3p::dispersion / water_charges)};
      Sums sums;
      force[0] = force[0] + pair_force<WithEnergy, true>(at[0] - staged(index, 0), oxygens, sums);
#pragma unroll
      for (unsigned pair = 1; pair < 9; ++pair) {
        const Vector charges{Real(pair / 3 == 0 || pair % 3 == 0 ? -2 : 1), 0, 0};
        force[pair / 3] =
            force[pair / 3] + pair_force<WithEnergy, false>(at[pair / 3] - staged(index, pair % 3), charges, sums);
      }
      if (WithEnergy) coulomb += sums.coulomb;
      if (WithEnergy) lennard_jones += sums.lennard_jones;
    });
    add_own_energy(Term::water_water_coulomb, coulomb * water_charges / 2);
    add_own_energy(Term::water_water_lj, lennard_jones * water_charges / 2);

#pragma unroll
    for (unsigned site = 0; site < 3; ++site) force[site] = force[site] * Real(water_charges);
    Sums sums;
    const auto stage_partner = [&](unsigned atom) {
      stage(0, from_origin(atom));
      stage(1, oxygen_coefficients(atom));
    };
    for_partners(shape_.solute_atoms, stage_partner, [&](unsigned index, unsigned /*atom*/) {
      const Vector terms = staged(index, 1);
      force[0] = force[0] + pair_force<WithEnergy, true>(at[0] - staged(index, 0), terms, sums);
      force[1] = force[1] + pair_force<WithEnergy, false>(at[1] - staged(index, 0), terms * Real(-0.5), sums);
      force[2] = force[2] + pair_force<WithEnergy, false>(at[2] - staged(index, 0), terms * Real(-0.5), sums);
    });
    add_own_energy(Term::solute_water_coulomb, sums.coulomb);
    add_own_energy(Term::solute_water_lj, sums.lennard_jones);

    // The last warp had the fewest partners, so it adds the terms within each water.
    Sites<3> own_forces{};
    if (warp() == warps - 1) own_forces = intramolecular_forces(water);
#pragma unroll
    for (unsigned site = 0; site < 3; ++site) store_force(site, own_forces[site] + widened(force[site]));
  }

  __device__ Sites<3> intramolecular_forces(unsigned water) {
    const auto at = [&](unsigned site) { return position(shape_.water_slot(site, water)); };
    const WaterResult result = evaluate_water({at(0), at(1), at(2)}, shape_.wall_radius, 1);
    add_own_energy(Term::water_bond, result.bonds);
    add_own_energy(Term::water_angle, result.angle);
    add_own_energy(Term::wall, result.wall);
    return result.forces;
  }

  __device__ void add_forces_on_solute() {
    const unsigned atom = min(own_, shape_.solute_atoms - 1);
    const Vector at = from_origin(atom);
    const Vector terms = oxygen_coefficients(atom);
    Vector from_water{};
    for_waters([&](unsigned index, unsigned /*water*/) {
      Sums unused;
      from_water = from_water + pair_force<false, true>(at - staged(index, 0), terms, unused) +
                   pair_force<false, false>(at - staged(index, 1), terms * Real(-0.5), unused) +
                   pair_force<false, false>(at - staged(index, 2), terms * Real(-0.5), unused);
    });
    Vector3 force = widened(from_water);
    if (shape_.waters > 0 && warp() == warps - 1) {
      const Tether tether(args_.force_field, args_.positions);
      const Vector3 per_mass{tether.force_per_mass(0), tether.force_per_mass(1), tether.force_per_mass(2)};
      force = force + per_mass * args_.force_field.of_atom(TableLayout::mass, atom);
      add_energy(Term::tether, own_ == 0 ? tether.energy() : 0);
    }
    if (args_.with_solute_terms) {
      force = force + from_solute_pairs(atom);
      for_bonded_terms(args_.force_field,
                       [&](auto kind, auto evaluate_term) { this->add_bonded(kind, evaluate_term); });
    }
    store_force(0, force);
  }

  __device__ Vector3 from_solute_pairs(unsigned atom) {
    Vector3 force{};
    Energy energy;
    for (unsigned other = warp(); other < shape_.solute_atoms; other += warps) {
      const auto column = [&](TableLayout::PairColumn which) { return args_.force_field.of_pair(which, other, atom); };
      const PairResult result =
          evaluate_pair(position(atom) - position(other), column(TableLayout::pair_charges),
                        column(TableLayout::pair_repulsion), column(TableLayout::pair_dispersion));
      force = force + result.force;
      const double is_14 = args_.with_energy ? column(TableLayout::pair_is_14) : 0;
      energy[Term::coulomb14] += result.coulomb * is_14;
      energy[Term::coulomb] += result.coulomb * (1 - is_14);
      energy[Term::lj14] += result.lennard_jones * is_14;
      energy[Term::lj] += result.lennard_jones * (1 - is_14);
    }
    add_own_energy(Term::coulomb14, energy[Term::coulomb14] / 2);
    add_own_energy(Term::coulomb, energy[Term::coulomb] / 2);
    add_own_energy(Term::lj14, energy[Term::lj14] / 2);
    add_own_energy(Term::lj, energy[Term::lj] / 2);
    return force;
  }

  /// Adds the bonded terms of one kind. Each tile computes all terms that include one of its atoms, but only the tile
  /// of a term's first atom counts the energy.
  template <std::size_t Atoms, class EvaluateTerm>
  __device__ void add_bonded(BondedKind<Atoms> kind, EvaluateTerm evaluate_term) {
    double energy = 0;
    for (unsigned row = (threadIdx.x + kind.first_thread) % block_threads; row < kind.atoms.rows;
         row += block_threads) {
      const auto atom = [&](unsigned nth) { return args_.force_field.term_atom(kind.atoms, nth, row); };
      const auto is_here = [&](unsigned nth) { return atom(nth) / tile_size == own_ / tile_size; };
      bool touches = false;
      for (unsigned nth = 0; nth < Atoms; ++nth) touches = touches || is_here(nth);
      if (!touches) continue;
      Sites<Atoms> at;
#pragma unroll
      for (unsigned nth = 0; nth < Atoms; ++nth) at[nth] = position(atom(nth));
      const BondedResult<Atoms> result = evaluate_term(at, row);
      if (is_here(0)) energy += result.energy;
#pragma unroll
      for (unsigned nth = 0; nth < Atoms; ++nth) {
        if (is_here(nth))
          add_in_fixed_point(&shared_.bonded_forces[atom(nth) % tile_size], tile_size, result.forces[nth]);
      }
    }
    add_energy(kind.term, energy);
  }

  const TileArgs& args_;
  const SystemShape& shape_;
  BlockMemory<Real>& shared_;
  bool is_water_;
  unsigned own_;
  bool is_present_;
};

}  // namespace yoke::solvate::kernels::gpu
