// The SIMD back end: forces and integration, compiled once for each instruction set. The lanes of a vector hold several
// terms of the same kind.

#include "kernels/backends.hpp"
#include "kernels/triple.hpp"

#define YOKE_UNROLLED _Pragma("GCC unroll 9")

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
// The other Highway headers must come after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::solvate::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/vectors-inl.hpp"
// The rest needs those vectors.
#include "kernels/box/pairs-inl.hpp"
#include "kernels/box/waters-inl.hpp"
#include "kernels/water_pairs-inl.hpp"

/// Adds the forces of one table of bonded terms, and returns their energy. `evaluate_term(sites, row)` computes one
/// vector of terms, beginning at `row`.
template <std::size_t Atoms, class EvaluateTerm>
HWY_INLINE double add_bonded(const ForceFieldView& force_field, const ColumnTable& term_atoms, const double* positions,
                             double* forces, EvaluateTerm evaluate_term) {
  // Positions are gathered for many rows at once, since loading a vector right after storing its lanes would stall.
  constexpr std::size_t batch = 64;
  const std::size_t slots = force_field.shape.slots();
  HWY_ALIGN std::array<std::array<double, 3 * batch>, Atoms> staged;
  Number energy = number(0);
  for (std::size_t first = 0; first < term_atoms.rows; first += batch) {
    const std::size_t count = std::min(batch, (term_atoms.rows - first + width - 1) / width * width);
    for (std::size_t nth = 0; nth < Atoms; ++nth) {
      for (std::size_t row = 0; row < count; ++row) {
        const double* from = positions + force_field.term_atom(term_atoms, nth, first + row);
        for (std::size_t axis = 0; axis < 3; ++axis) staged[nth][axis * batch + row] = from[axis * slots];
      }
    }
    for (std::size_t row = 0; row < count; row += width) {
      Sites<Atoms> sites;
      YOKE_UNROLLED for (std::size_t nth = 0; nth < Atoms; ++nth) sites[nth] = triple_at(&staged[nth][row], batch);
      const BondedResult<Atoms> result = evaluate_term(sites, first + row);
      energy += result.energy;
      YOKE_UNROLLED for (std::size_t nth = 0; nth < Atoms; ++nth) {
        hn::Store(result.forces[nth].x, doubles, &staged[nth][row]);
        hn::Store(result.forces[nth].y, doubles, &staged[nth][batch + row]);
        hn::Store(result.forces[nth].z, doubles, &staged[nth][2 * batch + row]);
      }
    }
    for (std::size_t row = 0; row < count; ++row) {
      YOKE_UNROLLED for (std::size_t nth = 0; nth < Atoms; ++nth) {
        add_at(forces, slots, force_field.term_atom(term_atoms, nth, first + row),
               vector_at(staged[nth].data(), batch, row));
      }
    }
  }
  return total_of(energy);
}

/// Adds the nonbonded pairs within the solute: each atom with all earlier ones. Excluded pairs have zero parameters.
template <bool WithEnergy>
HWY_INLINE void add_solute_pairs(const ForceFieldView& force_field, const double* positions, double* forces,
                                 Energy* energy) {
  const std::size_t slots = force_field.shape.slots();
  for (std::size_t atom = 1; atom < force_field.shape.solute_atoms; ++atom) {
    const Vector3 own = vector_at(positions, slots, atom);
    const Triple<Number> at{number(own.x), number(own.y), number(own.z)};
    Triple<Number> reaction{number(0), number(0), number(0)};
    for (std::size_t other = 0; other < atom; other += width) {
      const auto earlier = hn::FirstN(doubles, std::min(atom - other, width));
      const auto column = [&](TableLayout::PairColumn which) HWY_ATTR {
        return hn::IfThenElseZero(earlier, numbers_at(&force_field.of_pair(which, atom, other)));
      };
      const PairResult result =
          evaluate_pair(triple_at(positions + other, slots) - at, column(TableLayout::pair_charges),
                        column(TableLayout::pair_repulsion), column(TableLayout::pair_dispersion));
      add_to(forces + other, slots, result.force);
      reaction = reaction - result.force;
      if (!WithEnergy) continue;
      const Number is_14 = column(TableLayout::pair_is_14);
      (*energy)[Term::coulomb14] += total_of(result.coulomb * is_14);
      (*energy)[Term::coulomb] += total_of(result.coulomb * (number(1) - is_14));
      (*energy)[Term::lj14] += total_of(result.lennard_jones * is_14);
      (*energy)[Term::lj] += total_of(result.lennard_jones * (number(1) - is_14));
    }
    // Update the atom's force as a whole vector, since the next atom loads it as one and would otherwise stall.
    const auto is_own = hn::Iota(doubles, 0) == number(static_cast<double>(atom % width));
    const auto in_own_lane = [&](Number parts)
                                 HWY_ATTR { return hn::IfThenElseZero(is_own, hn::SumOfLanes(doubles, parts)); };
    add_to(forces + atom / width * width, slots,
           {in_own_lane(reaction.x), in_own_lane(reaction.y), in_own_lane(reaction.z)});
  }
}

HWY_FLATTEN void solute_forces(const ForceFieldView& shared_force_field, const double* positions, double* forces,
                               Energy* energy) {
  const ForceFieldView force_field = shared_force_field;  // a local copy, which no store can alias
  const TableLayout& layout = force_field.layout;
  const auto column = [&](const ColumnTable& table, std::size_t which, std::size_t row)
                          HWY_ATTR { return numbers_at(force_field.parameters + table.at(which, row)); };
  energy ? add_solute_pairs<true>(force_field, positions, forces, energy)
         : add_solute_pairs<false>(force_field, positions, forces, energy);
  const double bonds = add_bonded<2>(force_field, layout.bond_atoms, positions, forces,
                                     [&](const Sites<2>& at, std::size_t row) HWY_ATTR {
                                       return evaluate_bond(at, column(layout.bonds, TableLayout::stiffness, row),
                                                            column(layout.bonds, TableLayout::rest, row));
                                     });
  const double angles = add_bonded<3>(force_field, layout.angle_atoms, positions, forces,
                                      [&](const Sites<3>& at, std::size_t row) HWY_ATTR {
                                        return evaluate_angle(at, column(layout.angles, TableLayout::stiffness, row),
                                                              column(layout.angles, TableLayout::rest, row));
                                      });
  const double torsions = add_bonded<4>(
      force_field, layout.torsion_atoms, positions, forces, [&](const Sites<4>& at, std::size_t row) HWY_ATTR {
        return evaluate_torsion(at, force_field.shape.harmonics,
                                [&](std::size_t which) HWY_ATTR { return column(layout.torsions, which, row); });
      });
  if (!energy) return;
  (*energy)[Term::bond] += bonds;
  (*energy)[Term::angle] += angles;
  (*energy)[Term::torsion] += torsions;
}

/// Adds the terms that involve only one water: its bonds, its angle and the wall.
HWY_FLATTEN void add_single_waters(const SystemShape shape, const double* positions, double* forces, Energy* energy) {
  const std::size_t slots = shape.slots();
  for (std::size_t water = 0; water < shape.waters; water += width) {
    Sites<3> at;
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
      at[site] = triple_at(positions + shape.water_slot(site, water), slots);
    }
    const Number presence = hn::IfThenElseZero(hn::FirstN(doubles, std::min(shape.waters - water, width)), number(1));
    const WaterResult result = evaluate_water(at, number(shape.wall_radius), presence);
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
      add_to(forces + shape.water_slot(site, water), slots, result.forces[site]);
    }
    if (!energy) continue;
    (*energy)[Term::water_bond] += total_of(result.bonds);
    (*energy)[Term::water_angle] += total_of(result.angle);
    (*energy)[Term::wall] += total_of(result.wall);
  }
}

void water_forces(const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy,
                  std::byte* workspace) {
  const auto add = [&]<class Real>(Real /*kind*/) HWY_ATTR {
    energy ? WaterPairs<Real, true>(force_field, positions, forces, workspace).add(energy)
           : WaterPairs<Real, false>(force_field, positions, forces, workspace).add(energy);
  };
  force_field.shape.precision == Precision::single ? add(float{}) : add(double{});
  add_single_waters(force_field.shape, positions, forces, energy);
}

void kick_and_drift_all(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation, double* forces) {
  const Number time_step = number(move.time_step);
  const std::size_t slots = trajectory.slots;
  const double* mobilities = trajectory.mobilities();
  const double* now = trajectory.positions(evaluation);
  double* next = trajectory.positions(evaluation + 1);
  double* velocities = trajectory.velocities();
  for (std::size_t slot = 0; slot < slots; slot += width) {
    const Number kick_per_force = time_step * numbers_at(mobilities + slot);
    YOKE_UNROLLED for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t index = axis * slots + slot;
      const Number velocity = hn::MulAdd(kick_per_force, numbers_at(forces + index), numbers_at(velocities + index));
      hn::StoreU(velocity, doubles, velocities + index);
      hn::StoreU(hn::MulAdd(time_step, velocity, numbers_at(now + index)), doubles, next + index);
      hn::StoreU(hn::Zero(doubles), doubles, forces + index);
    }
  }
}

}  // namespace

CpuCode code_of_target() {
  return {solute_forces,
          water_forces,
          kick_and_drift_all,
          {add_box_forces, box_water_energy, box_solute_water_energy, advance_waters}};
}

}  // namespace yoke::solvate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::solvate::kernels {

HWY_EXPORT(code_of_target);

CpuCode simd_code() { return HWY_DYNAMIC_DISPATCH(code_of_target)(); }

}  // namespace yoke::solvate::kernels
#endif
