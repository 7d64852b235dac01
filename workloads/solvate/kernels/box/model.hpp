#pragma once

// The force field of a periodic box. docs/hydration.md has its formulas.

#include <bit>

#include "kernels/box/declarations.hpp"
#include "kernels/force_field.hpp"

namespace yoke::solvate::kernels {

/// Heavy hydrogens slow the fastest motions, which allows a long time step. Masses do not affect any thermal average.
inline constexpr double heavy_hydrogen_mass = 3.024;
inline constexpr double light_oxygen_mass = tip3p::oxygen_mass + 2 * (tip3p::hydrogen_mass - heavy_hydrogen_mass);
/// The distance from a water's oxygen to the midpoint of its hydrogens, and from there to each hydrogen.
inline constexpr double water_height = 0.5858822766182950;
inline constexpr double water_half_width = 0.7569503272636612;

/// The solute's Lennard-Jones terms with water are switched off over this distance below the cutoff.
inline constexpr double switch_width = 1;
inline constexpr double soft_core_alpha = 0.5;
/// Squared distances between solute and water are raised to this, since a decoupled solute may overlap the water.
inline constexpr double min_square = 1e-4;

/// Reads a box's tables. It owns none of them.
struct BoxView {
  constexpr BoxView(const BoxShape& sizes, const double* parameters, const std::uint32_t* term_atoms)
      : shape(sizes), layout(sizes), force_field(sizes.system, parameters, term_atoms) {}

  constexpr std::size_t slots() const { return shape.system.slots(); }
  constexpr double mass_of(std::size_t atom) const {
    if (atom < shape.system.solute_atoms) return force_field.of_atom(TableLayout::mass, atom);
    return (atom - shape.system.solute_atoms) % 3 == 0 ? light_oxygen_mass : heavy_hydrogen_mass;
  }

  constexpr Coupling coupling_of(std::size_t state) const {
    return {force_field.parameters[layout.couplings.at(0, state)],
            force_field.parameters[layout.couplings.at(1, state)]};
  }

  /// Returns the term that the soft core adds to r⁶, for a solute atom and an oxygen.
  constexpr double soft_core(std::size_t atom, const Coupling& coupling) const {
    const double dispersion = force_field.of_atom(TableLayout::dispersion, atom);
    const double sigma_sixth = dispersion > 0 ? force_field.of_atom(TableLayout::repulsion, atom) / dispersion : 0;
    return soft_core_alpha * (1 - coupling.lennard_jones) * sigma_sixth;
  }

  /// Returns the Lennard-Jones energy of two oxygens at the cutoff. Each pair's energy is shifted by it.
  constexpr double water_shift() const {
    const double cube = shape.cutoff * shape.cutoff * shape.cutoff;
    return (tip3p::repulsion / (cube * cube) - tip3p::dispersion) / (cube * cube);
  }
  /// Returns what the cutoff and the shift take from the waters' Lennard-Jones energy, if their density is uniform.
  constexpr double water_tail(double edge) const {
    const double cube = shape.cutoff * shape.cutoff * shape.cutoff;
    const double integral =
        (tip3p::repulsion / (9 * cube * cube) - tip3p::dispersion / 3) / cube + water_shift() * cube / 3;
    const double waters = shape.system.waters;
    return 2 * std::numbers::pi * waters * waters * integral / (edge * edge * edge);
  }

  BoxShape shape;
  BoxLayout layout;
  ForceFieldView force_field;
};

/// The positions of all atoms, in a cubic box.
struct BoxPositions {
  const double* positions;
  double edge;
};

/// The two nonbonded energies of some pairs.
struct PairEnergy {
  constexpr double total() const { return coulomb + lennard_jones; }

  double coulomb = 0;
  double lennard_jones = 0;
};

/// Converts a coordinate to a 32-bit fraction of the box's edge. The difference of two such numbers wraps around, so it
/// is that of the nearest images. `units_per_length` is 2³² divided by the edge.
YOKE_ANYWHERE inline std::uint32_t box_fraction(double coordinate, double units_per_length) {
  // The addition rounds the product to an integer, which then lies in the low bits of the sum.
  const double shifted = coordinate * units_per_length + 0x1.8p52;
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(shifted));
}

}  // namespace yoke::solvate::kernels
