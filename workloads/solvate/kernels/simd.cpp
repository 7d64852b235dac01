// Forces and steps, once for each instruction set. A vector of doubles holds several terms of one kind.

#include "kernels/job.hpp"
#include "kernels/triple.hpp"

#define YOKE_UNROLLED _Pragma("GCC unroll 9")

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
// The rest must come after it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::solvate::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> doubles;
constexpr std::size_t width = hn::MaxLanes(doubles);
using Number = hn::Vec<hn::ScalableTag<double>>;

HWY_INLINE Number number(double value) { return hn::Set(doubles, value); }
HWY_INLINE Number root(Number square) { return hn::Sqrt(square); }
HWY_INLINE Number arc_cosine(Number cosine) { return hn::Acos(doubles, cosine); }
HWY_INLINE Number larger(Number a, Number b) { return hn::Max(a, b); }
HWY_INLINE Number smaller(Number a, Number b) { return hn::Min(a, b); }

#include "kernels/triple-inl.hpp"
// These need it.
#include "kernels/terms-inl.hpp"
#include "kernels/water_pairs-inl.hpp"

HWY_INLINE Number numbers_at(const double* first) { return hn::LoadU(doubles, first); }
HWY_INLINE void add_to(double* first, Number numbers) { hn::StoreU(numbers_at(first) + numbers, doubles, first); }
HWY_INLINE double total_of(Number numbers) { return hn::GetLane(hn::SumOfLanes(doubles, numbers)); }

HWY_INLINE Triple<Number> triple_at(const double* first, std::size_t places) {
  return {numbers_at(first), numbers_at(first + places), numbers_at(first + 2 * places)};
}

HWY_INLINE void add_to(double* first, std::size_t places, const Triple<Number>& triple) {
  add_to(first, triple.x);
  add_to(first + places, triple.y);
  add_to(first + 2 * places, triple.z);
}

/// Adds the forces of a table of terms, and returns their energy. `effect_of(sites, row)` takes the rows from `row` on.
template <std::size_t Atoms, class EffectOf>
HWY_INLINE double add_bonded(const Model& model, const Columns& members, const double* positions, double* forces,
                             EffectOf effect_of) {
  // Many rows at once: a vector that is loaded straight after its lanes were stored has to wait for them.
  constexpr std::size_t batch = 64;
  const std::size_t places = model.shape.places();
  HWY_ALIGN std::array<std::array<double, 3 * batch>, Atoms> staged;
  Number energy = number(0);
  for (std::size_t first = 0; first < members.rows; first += batch) {
    const std::size_t count = std::min(batch, (members.rows - first + width - 1) / width * width);
    for (std::size_t slot = 0; slot < Atoms; ++slot) {
      for (std::size_t row = 0; row < count; ++row) {
        const double* from = positions + model.member(members, slot, first + row);
        for (std::size_t axis = 0; axis < 3; ++axis) staged[slot][axis * batch + row] = from[axis * places];
      }
    }
    for (std::size_t row = 0; row < count; row += width) {
      Sites<Atoms> sites;
      YOKE_UNROLLED for (std::size_t slot = 0; slot < Atoms; ++slot) sites[slot] = triple_at(&staged[slot][row], batch);
      const Effect<Atoms> effect = effect_of(sites, first + row);
      energy += effect.energy;
      YOKE_UNROLLED for (std::size_t slot = 0; slot < Atoms; ++slot) {
        hn::Store(effect.forces[slot].x, doubles, &staged[slot][row]);
        hn::Store(effect.forces[slot].y, doubles, &staged[slot][batch + row]);
        hn::Store(effect.forces[slot].z, doubles, &staged[slot][2 * batch + row]);
      }
    }
    for (std::size_t row = 0; row < count; ++row) {
      YOKE_UNROLLED for (std::size_t slot = 0; slot < Atoms; ++slot) {
        add_at(forces, places, model.member(members, slot, first + row), vector_at(staged[slot].data(), batch, row));
      }
    }
  }
  return total_of(energy);
}

/// Each atom meets those before it. The tables hold zeros for the pairs that are excluded.
template <bool Tallies>
HWY_INLINE void add_solute_pairs(const Model& model, const double* positions, double* forces, Energy* energy) {
  const std::size_t places = model.shape.places();
  for (std::size_t atom = 1; atom < model.shape.solute_atoms; ++atom) {
    const Vector3 own = vector_at(positions, places, atom);
    const Triple<Number> at{number(own.x), number(own.y), number(own.z)};
    Triple<Number> reaction{number(0), number(0), number(0)};
    for (std::size_t other = 0; other < atom; other += width) {
      const auto earlier = hn::FirstN(doubles, std::min(atom - other, width));
      const auto column = [&](Layout::PairColumn which) HWY_ATTR {
        return hn::IfThenElseZero(earlier, numbers_at(&model.of_pair(which, atom, other)));
      };
      const PairEffect effect = pair_effect(triple_at(positions + other, places) - at, column(Layout::pair_charges),
                                            column(Layout::pair_repulsion), column(Layout::pair_dispersion));
      add_to(forces + other, places, effect.force);
      reaction = reaction - effect.force;
      if (!Tallies) continue;
      const Number is_14 = column(Layout::pair_is_14);
      (*energy)[Term::coulomb14] += total_of(effect.coulomb * is_14);
      (*energy)[Term::coulomb] += total_of(effect.coulomb * (number(1) - is_14));
      (*energy)[Term::lj14] += total_of(effect.lennard_jones * is_14);
      (*energy)[Term::lj] += total_of(effect.lennard_jones * (number(1) - is_14));
    }
    // As a vector, since the next atom loads it as one.
    const auto is_own = hn::Iota(doubles, 0) == number(static_cast<double>(atom % width));
    const auto in_own_lane = [&](Number parts)
                                 HWY_ATTR { return hn::IfThenElseZero(is_own, hn::SumOfLanes(doubles, parts)); };
    add_to(forces + atom / width * width, places,
           {in_own_lane(reaction.x), in_own_lane(reaction.y), in_own_lane(reaction.z)});
  }
}

HWY_FLATTEN void solute_forces(const Model& shared_model, const double* positions, double* forces, Energy* energy) {
  const Model model = shared_model;  // which no store can then alias
  const Layout& layout = model.layout;
  const auto column = [&](const Columns& table, std::size_t which, std::size_t row)
                          HWY_ATTR { return numbers_at(model.numbers + table.at(which, row)); };
  energy ? add_solute_pairs<true>(model, positions, forces, energy)
         : add_solute_pairs<false>(model, positions, forces, energy);
  const double bonds =
      add_bonded<2>(model, layout.bond_atoms, positions, forces, [&](const Sites<2>& at, std::size_t row) HWY_ATTR {
        return bond_effect(at, column(layout.bonds, Layout::stiffness, row), column(layout.bonds, Layout::rest, row));
      });
  const double angles =
      add_bonded<3>(model, layout.angle_atoms, positions, forces, [&](const Sites<3>& at, std::size_t row) HWY_ATTR {
        return angle_effect(at, column(layout.angles, Layout::stiffness, row),
                            column(layout.angles, Layout::rest, row));
      });
  const double torsions =
      add_bonded<4>(model, layout.torsion_atoms, positions, forces, [&](const Sites<4>& at, std::size_t row) HWY_ATTR {
        return torsion_effect(at, model.shape.harmonics,
                              [&](std::size_t which) HWY_ATTR { return column(layout.torsions, which, row); });
      });
  if (!energy) return;
  (*energy)[Term::bond] += bonds;
  (*energy)[Term::angle] += angles;
  (*energy)[Term::torsion] += torsions;
}

HWY_FLATTEN void add_single_waters(const Shape shape, const double* positions, double* forces, Energy* energy) {
  const std::size_t places = shape.places();
  for (std::size_t water = 0; water < shape.waters; water += width) {
    Sites<3> at;
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
      at[site] = triple_at(positions + shape.water_place(site, water), places);
    }
    const Number presence = hn::IfThenElseZero(hn::FirstN(doubles, std::min(shape.waters - water, width)), number(1));
    const WaterEffect effect = water_effect(at, number(shape.wall_radius), presence);
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
      add_to(forces + shape.water_place(site, water), places, effect.forces[site]);
    }
    if (!energy) continue;
    (*energy)[Term::water_bond] += total_of(effect.bonds);
    (*energy)[Term::water_angle] += total_of(effect.angle);
    (*energy)[Term::wall] += total_of(effect.wall);
  }
}

void water_forces(const Model& model, const double* positions, double* forces, Energy* energy, std::byte* workspace) {
  const auto add = [&]<class Real>(Real /*kind*/) HWY_ATTR {
    energy ? WaterPairs<Real, true>(model, positions, forces, workspace).add(energy)
           : WaterPairs<Real, false>(model, positions, forces, workspace).add(energy);
  };
  model.shape.precision == Precision::single ? add(float{}) : add(double{});
  add_single_waters(model.shape, positions, forces, energy);
}

void leap_all(const Move& move, const Flight& flight, std::uint32_t evaluation, double* forces) {
  const Number time_step = number(move.time_step);
  const std::size_t places = flight.places;
  const double* mobilities = flight.mobilities();
  const double* now = flight.positions(evaluation);
  double* next = flight.positions(evaluation + 1);
  double* velocities = flight.velocities();
  for (std::size_t place = 0; place < places; place += width) {
    const Number kick_per_force = time_step * numbers_at(mobilities + place);
    YOKE_UNROLLED for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t index = axis * places + place;
      const Number velocity = hn::MulAdd(kick_per_force, numbers_at(forces + index), numbers_at(velocities + index));
      hn::StoreU(velocity, doubles, velocities + index);
      hn::StoreU(hn::MulAdd(time_step, velocity, numbers_at(now + index)), doubles, next + index);
      hn::StoreU(hn::Zero(doubles), doubles, forces + index);
    }
  }
}

}  // namespace

CpuCode code_of_target() { return {solute_forces, water_forces, leap_all}; }

}  // namespace yoke::solvate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::solvate::kernels {

HWY_EXPORT(code_of_target);

CpuCode simd_code() { return HWY_DYNAMIC_DISPATCH(code_of_target)(); }

}  // namespace yoke::solvate::kernels
#endif
