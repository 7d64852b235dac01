// The SIMD back end of the box. `simd.cpp` includes this file once for each instruction set, inside its namespace.

#define YOKE_LAMBDA_TARGET HWY_ATTR
#include "kernels/box/terms-inl.hpp"
#undef YOKE_LAMBDA_TARGET

/// Returns the energy of the solute in its own reaction field, and adds the forces unless `forces` is null.
HWY_FLATTEN double add_own_field(const BoxView& box, const double* positions, double coupling, double* forces) {
  const std::size_t atoms = box.shape.system.solute_atoms;
  const std::size_t slots = box.slots();
  Number energy = number(0);
  for (std::size_t first = 0; first < atoms && coupling != 0; first += width) {
    const Triple<Number> at = triple_at(positions + first, slots);
    const Number charges = numbers_at(&box.force_field.of_atom(TableLayout::charge, first)) *
                           number(coulomb_constant * coupling * coupling);
    Triple<Number> force{number(0), number(0), number(0)};
    for (std::size_t other = 0; other < atoms; ++other) {
      const auto [x, y, z] = vector_at(positions, slots, other);
      const OwnFieldResult result =
          evaluate_own_field(at - Triple<Number>{number(x), number(y), number(z)},
                             charges * number(box.force_field.of_atom(TableLayout::charge, other)), box.shape.cutoff);
      energy += result.energy;
      force = force + result.force;
    }
    if (forces) add_to(forces + first, slots, force);
  }
  return total_of(energy) / 2;
}

void add_box_forces(const BoxView& box, const BoxPositions& at, const Coupling& coupling, double* forces,
                    std::byte* workspace) {
  BoxPairs(box, at, workspace).add_forces(coupling, forces);
  add_own_field(box, at.positions, coupling.charge, forces);
}

PairEnergy box_water_energy(const BoxView& box, const BoxPositions& at, std::byte* workspace) {
  return BoxPairs(box, at, workspace).water_energy();
}

PairEnergy box_solute_water_energy(const BoxView& box, const BoxPositions& at, const Coupling& coupling,
                                   std::byte* workspace) {
  PairEnergy energy = BoxPairs(box, at, workspace).solute_water_energy(coupling);
  energy.coulomb += add_own_field(box, at.positions, coupling.charge, nullptr);
  return energy;
}

HWY_FLATTEN void advance_waters(const SystemShape& shared_shape, const BoxState& shared_state, const double* forces,
                                double kick, double drift) {
  const SystemShape shape = shared_shape;  // local copies, which no store can alias
  const BoxState state = shared_state;
  for (std::size_t water = 0; water < shape.waters; water += width) {
    const auto load = [&](const double* array) HWY_ATTR {
      const auto site = [&](std::size_t nth)
                            HWY_ATTR { return triple_at(array + shape.water_slot(nth, water), state.slots); };
      return Sites<3>{site(0), site(1), site(2)};
    };
    const auto is_present = hn::FirstN(doubles, std::min(shape.waters - water, width));
    const auto store = [&](const Sites<3>& sites, double* array) HWY_ATTR {
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        double* first = array + shape.water_slot(site, water);
        hn::StoreU(hn::IfThenElseZero(is_present, sites[site].x), doubles, first);
        hn::StoreU(hn::IfThenElseZero(is_present, sites[site].y), doubles, first + state.slots);
        hn::StoreU(hn::IfThenElseZero(is_present, sites[site].z), doubles, first + 2 * state.slots);
      }
    };
    Sites<3> positions = load(state.positions());
    Sites<3> velocities = load(state.velocities());
    advance_water(positions, velocities, load(forces), kick, drift);
    store(positions, state.positions());
    store(velocities, state.velocities());
  }
}
