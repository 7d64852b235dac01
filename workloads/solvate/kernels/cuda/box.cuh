#pragma once

// The back end of `Langevin` for a GPU. One thread block runs a whole chain, so its only synchronisation is the block's
// barrier, and many chains share the GPU.
//
// Each thread owns a water and goes through all its partners. Newton's third law is not used: computing each pair twice
// costs less than adding to other threads' forces, and it keeps every sum in a fixed order.

#include "kernels/box/langevin.hpp"
#include "kernels/cuda/bonded.cuh"

namespace yoke::solvate::kernels::gpu {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned max_box_threads = 384;  // with more, a thread would lack registers

/// Returns a size of block whose threads all have about the same number of waters.
constexpr unsigned box_threads(const SystemShape& shape) {
  const unsigned rounds = shape.waters / max_box_threads + 1;
  return (shape.waters / rounds / warp_lanes + 1) * warp_lanes;
}

/// The layout of the block's shared memory.
using WarpEnergies = std::array<PairEnergy, max_box_threads / warp_lanes>;

class GpuBox {
 public:
  __device__ GpuBox(const BoxView& box, const BoxScratch& scratch)
      : box_(box),
        shape_(box.shape.system),
        forces_(scratch.forces),
        fractions_(reinterpret_cast<Fractions*>(scratch.workspace)),
        bonded_forces_(reinterpret_cast<unsigned long long*>(fractions_ + shape_.slots())) {}

  template <class Body>
  __device__ void for_each(std::size_t count, Body body) const {
    for (unsigned index = threadIdx.x; index < count; index += blockDim.x) body(index);
    __syncthreads();
  }

  __device__ void compute_forces(const BoxPositions& at, const Coupling& coupling) const {
    for (unsigned index = threadIdx.x; index < 3 * shape_.solute_atoms; index += blockDim.x) bonded_forces_[index] = 0;
    const Pairs pairs = prepare(at);
    add_bonded_terms(at.positions);
    for_each(shape_.waters, [&](unsigned water) { set_water_forces(pairs, water, coupling); });
    for (unsigned atom = threadIdx.x / warp_lanes; atom < shape_.solute_atoms; atom += blockDim.x / warp_lanes) {
      set_solute_force(pairs, at.positions, atom, coupling);
    }
    __syncthreads();
  }

  // Inlining this would make the kernel spill registers.
  [[gnu::noinline]] __device__ void advance_waters(const BoxState& state, double kick, double drift) const {
    for_each(shape_.waters, [&](std::size_t water) {
      const auto load = [&](const double* array) {
        const auto site = [&](std::size_t nth) { return vector_at(array, state.slots, shape_.water_slot(nth, water)); };
        return scalar::Sites<3>{site(0), site(1), site(2)};
      };
      scalar::Sites<3> positions = load(state.positions());
      scalar::Sites<3> velocities = load(state.velocities());
      scalar::advance_water(positions, velocities, load(forces_), kick, drift);
#pragma unroll
      for (unsigned site = 0; site < 3; ++site) {
        put_at(state.positions(), state.slots, shape_.water_slot(site, water), positions[site]);
        put_at(state.velocities(), state.slots, shape_.water_slot(site, water), velocities[site]);
      }
    });
  }

  __device__ PairEnergy water_energy(const BoxPositions& at) const {
    const Pairs pairs = prepare(at);
    const auto shift = static_cast<float>(box_.water_shift());
    PairEnergy energy;
    for (unsigned water = threadIdx.x; water < shape_.waters; water += blockDim.x) {
      const Water own = water_at(water);
      float coulomb = 0;
      float lennard_jones = 0;
      // Each water takes the half of the others that follow it, counting in a circle.
      const unsigned partners = (shape_.waters - (2 * water < shape_.waters ? 0 : 1)) / 2;
      for (unsigned nth = 1; nth <= partners; ++nth) {
        const Water other = water_at(water + nth < shape_.waters ? water + nth : water + nth - shape_.waters);
        float sum = 0;
#pragma unroll
        for (unsigned pair = 0; pair < 9; ++pair) {
          sum +=
              charge_at(pair / 3) * charge_at(pair % 3) * pairs.potential(pairs.apart(own[pair / 3], other[pair % 3]));
        }
        coulomb += sum;
        const Vector oxygens = pairs.apart(own[0], other[0]);
        const float square = oxygens.dot(oxygens);
        const float sixth = 1 / (square * square * square);
        if (square < pairs.cutoff_square)
          lennard_jones += (float{tip3p::repulsion} * sixth - float{tip3p::dispersion}) * sixth - shift;
      }
      energy.coulomb += charge_unit * coulomb;
      energy.lennard_jones += lennard_jones;
    }
    return block_sum(energy);
  }

  __device__ PairEnergy solute_water_energy(const BoxPositions& at, const Coupling& coupling) const {
    const Pairs pairs = prepare(at);
    PairEnergy energy;
    for (unsigned atom = threadIdx.x / warp_lanes; atom < shape_.solute_atoms; atom += blockDim.x / warp_lanes) {
      const SoluteAtom own = solute_atom(atom, coupling);
      float coulomb = 0;
      float lennard_jones = 0;
      for (unsigned water = threadIdx.x % warp_lanes; water < shape_.waters; water += warp_lanes) {
        const Water other = water_at(water);
        coulomb += pairs.potential(pairs.apart(own.at, other[1])) + pairs.potential(pairs.apart(own.at, other[2])) -
                   2 * pairs.potential(pairs.apart(own.at, other[0]));
        lennard_jones += pairs.soft_core(own, pairs.apart(own.at, other[0])).energy;
      }
      energy.coulomb += own.charge * coulomb;
      energy.lennard_jones += lennard_jones;
      for (unsigned other = threadIdx.x % warp_lanes; other < shape_.solute_atoms; other += warp_lanes) {
        energy.coulomb += own_field(at.positions, atom, other, coupling).energy / 2;
      }
    }
    return block_sum(energy);
  }

 private:
  using Vector = Triple<float>;
  /// An atom's `box_fraction`s. The alignment makes them one load.
  struct alignas(16) Fractions {
    std::uint32_t x, y, z;
  };
  using Water = std::array<Fractions, 3>;

  static constexpr double charge_unit = coulomb_constant * tip3p::hydrogen_charge * tip3p::hydrogen_charge;
  static constexpr float charge_at(unsigned site) { return site == 0 ? -2 : 1; }

  struct SoluteAtom {
    Fractions at;
    float charge;  ///< Its product with a hydrogen's charge and Coulomb's constant.
    float repulsion, dispersion, softness;
  };

  /// The nonbonded terms in single precision. Lengths are in Å.
  struct Pairs {
    struct SoftCore {
      float energy;
      float force_scale;
    };

    __device__ Vector apart(const Fractions& own, const Fractions& other) const {
      const auto along = [&](std::uint32_t difference) {
        return static_cast<float>(static_cast<std::int32_t>(difference)) * unit;
      };
      return {along(own.x - other.x), along(own.y - other.y), along(own.z - other.z)};
    }
    /// Returns the potential in the reaction field, less a constant that cancels over the three charges of a water.
    __device__ float potential(const Vector& apart) const {
      const float square = fminf(fmaxf(apart.dot(apart), float{min_square}), cutoff_square);
      const float guess = rsqrtf(square);
      return guess + 0.5F * guess * (1 - square * guess * guess) + 0.5F * inverse_cube * square;
    }
    /// Returns the force between unit charges, divided by their distance.
    __device__ float force_scale(float square) const {
      const float inverse = rsqrtf(square);
      return fmaxf(inverse * inverse * inverse - inverse_cube, 0);
    }
    __device__ SoftCore soft_core(const SoluteAtom& atom, const Vector& apart) const {
      const float square = fmaxf(apart.dot(apart), float{min_square});
      const float u = 1 / (square * square * square + atom.softness);
      const float per_u = atom.repulsion * u - atom.dispersion;
      const float t = fminf(fmaxf((cutoff_square - square) * inverse_span, 0), 1);
      const float factor = t * t * (3 - 2 * t);
      return {per_u * u * factor, 6 * u *
                                      ((atom.repulsion * u + per_u) * square * square * u * factor +
                                       2 * per_u * t * (1 - t) * inverse_span)};
    }
    /// Returns the force of one site of a water on a solute atom.
    __device__ Vector force_on(const SoluteAtom& atom, const Water& water, unsigned site) const {
      const Vector between = apart(atom.at, water[site]);
      const float scale = atom.charge * charge_at(site) * force_scale(fmaxf(between.dot(between), float{min_square}));
      return between * (site == 0 ? scale + soft_core(atom, between).force_scale : scale);
    }

    float unit, cutoff_square, inverse_cube, inverse_span;
  };

  /// Converts the positions to fractions of the box, and ends with a barrier.
  __device__ Pairs prepare(const BoxPositions& at) const {
    const double scale = 0x1p32 / at.edge;
    for_each(shape_.slots(), [&](std::size_t slot) {
      const Vector3 position = vector_at(at.positions, shape_.slots(), slot);
      fractions_[slot] = {box_fraction(position.x, scale), box_fraction(position.y, scale),
                          box_fraction(position.z, scale)};
    });
    const auto cutoff = static_cast<float>(box_.shape.cutoff);
    return {static_cast<float>(at.edge * 0x1p-32), cutoff * cutoff, 1 / (cutoff * cutoff * cutoff),
            1 / (float{switch_width} * (2 * cutoff - float{switch_width}))};
  }

  __device__ Water water_at(unsigned water) const {
    return {fractions_[shape_.water_slot(0, water)], fractions_[shape_.water_slot(1, water)],
            fractions_[shape_.water_slot(2, water)]};
  }
  __device__ SoluteAtom solute_atom(unsigned atom, const Coupling& coupling) const {
    const auto scaled = [&](TableLayout::AtomColumn column, double factor) {
      return static_cast<float>(factor) * static_cast<float>(box_.force_field.of_atom(column, atom));
    };
    const float repulsion = scaled(TableLayout::repulsion, 1);
    const float dispersion = scaled(TableLayout::dispersion, 1);
    return {fractions_[atom], scaled(TableLayout::charge, coupling.charge * coulomb_constant * tip3p::hydrogen_charge),
            scaled(TableLayout::repulsion, coupling.lennard_jones),
            scaled(TableLayout::dispersion, coupling.lennard_jones),
            dispersion > 0 ? static_cast<float>(soft_core_alpha * (1 - coupling.lennard_jones)) * repulsion / dispersion
                           : 0};
  }
  __device__ scalar::OwnFieldResult own_field(const double* positions, unsigned atom, unsigned other,
                                              const Coupling& coupling) const {
    const double charges =
        box_.force_field.of_atom(TableLayout::charge, atom) * box_.force_field.of_atom(TableLayout::charge, other);
    return scalar::evaluate_own_field(
        vector_at(positions, shape_.slots(), atom) - vector_at(positions, shape_.slots(), other),
        coulomb_constant * coupling.charge * coupling.charge * charges, box_.shape.cutoff);
  }

  __device__ void set_water_forces(const Pairs& pairs, unsigned water, const Coupling& coupling) const {
    const Water own = water_at(water);
    std::array<Vector, 3> force{};
    for (unsigned index = 0; index < shape_.waters; ++index) {
      if (index == water) continue;
      const Water other = water_at(index);
#pragma unroll
      for (unsigned pair = 0; pair < 9; ++pair) {
        const Vector between = pairs.apart(own[pair / 3], other[pair % 3]);
        const float square = between.dot(between);
        float scale = charge_at(pair / 3) * charge_at(pair % 3) * pairs.force_scale(square);
        if (pair == 0 && square < pairs.cutoff_square) {
          const float second = rsqrtf(square) * rsqrtf(square);
          const float sixth = second * second * second;
          scale += (float{12 * tip3p::repulsion / charge_unit} * sixth - float{6 * tip3p::dispersion / charge_unit}) *
                   sixth * second;
        }
        force[pair / 3] = force[pair / 3] + between * scale;
      }
    }
#pragma unroll
    for (unsigned site = 0; site < 3; ++site) force[site] = force[site] * float{charge_unit};
    for (unsigned index = 0; index < shape_.solute_atoms; ++index) {
      const SoluteAtom atom = solute_atom(index, coupling);
#pragma unroll
      for (unsigned site = 0; site < 3; ++site) force[site] = force[site] - pairs.force_on(atom, own, site);
    }
#pragma unroll
    for (unsigned site = 0; site < 3; ++site) {
      put_at(forces_, shape_.slots(), shape_.water_slot(site, water), {force[site].x, force[site].y, force[site].z});
    }
  }

  /// Sums the forces on one solute atom. All lanes of a warp must call it, once the bonded terms are complete.
  __device__ void set_solute_force(const Pairs& pairs, const double* positions, unsigned atom,
                                   const Coupling& coupling) const {
    const SoluteAtom own = solute_atom(atom, coupling);
    Vector from_water{};
    for (unsigned water = threadIdx.x % warp_lanes; water < shape_.waters; water += warp_lanes) {
      const Water other = water_at(water);
      from_water =
          from_water + pairs.force_on(own, other, 0) + pairs.force_on(own, other, 1) + pairs.force_on(own, other, 2);
    }
    Vector3 force{from_water.x, from_water.y, from_water.z};
    for (unsigned other = threadIdx.x % warp_lanes; other < shape_.solute_atoms; other += warp_lanes) {
      const auto column = [&](TableLayout::PairColumn which) { return box_.force_field.of_pair(which, atom, other); };
      const Vector3 between = vector_at(positions, shape_.slots(), atom) - vector_at(positions, shape_.slots(), other);
      force = force + scalar::evaluate_pair(between, column(TableLayout::pair_charges),
                                            column(TableLayout::pair_repulsion), column(TableLayout::pair_dispersion))
                          .force;
      if (shape_.waters > 0 && coupling.charge != 0) force = force + own_field(positions, atom, other, coupling).force;
    }
    const auto total = [&](unsigned axis, double part) {
      return warp_sum(part) + from_fixed_point(bonded_forces_[3 * atom + axis]);
    };
    const Vector3 sum{total(0, force.x), total(1, force.y), total(2, force.z)};
    if (threadIdx.x % warp_lanes == 0) put_at(forces_, shape_.slots(), atom, sum);
  }

  __device__ void add_bonded_terms(const double* positions) const {
    for_bonded_terms(box_.force_field, [&]<std::size_t Atoms>(BondedKind<Atoms> kind, auto evaluate_term) {
      for (unsigned row = (threadIdx.x + kind.first_thread) % blockDim.x; row < kind.atoms.rows; row += blockDim.x) {
        scalar::Sites<Atoms> at;
#pragma unroll
        for (unsigned nth = 0; nth < Atoms; ++nth)
          at[nth] = vector_at(positions, shape_.slots(), box_.force_field.term_atom(kind.atoms, nth, row));
        const scalar::BondedResult<Atoms> result = evaluate_term(at, row);
#pragma unroll
        for (unsigned nth = 0; nth < Atoms; ++nth) {
          add_in_fixed_point(&bonded_forces_[3 * box_.force_field.term_atom(kind.atoms, nth, row)], 1,
                             result.forces[nth]);
        }
      }
    });
  }

  /// Returns the sum over the block, to all of its threads.
  __device__ static PairEnergy block_sum(const PairEnergy& own) {
    auto& parts = cuda::shared_memory<WarpEnergies>();
    const PairEnergy of_warp{warp_sum(own.coulomb), warp_sum(own.lennard_jones)};
    if (threadIdx.x % warp_lanes == 0) parts[threadIdx.x / warp_lanes] = of_warp;
    __syncthreads();
    PairEnergy sum;
    for (unsigned warp = 0; warp < blockDim.x / warp_lanes; ++warp) {
      sum = {sum.coulomb + parts[warp].coulomb, sum.lennard_jones + parts[warp].lennard_jones};
    }
    __syncthreads();
    return sum;
  }

  const BoxView& box_;
  const SystemShape& shape_;
  double* forces_;
  Fractions* fractions_;
  unsigned long long* bonded_forces_;
};

}  // namespace yoke::solvate::kernels::gpu
