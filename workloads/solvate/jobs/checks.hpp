#pragma once

// Each throws `InvalidArgument`, and counts atoms from 1 in its message.

#include <string>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

void check_molecule(const Molecule& molecule);

/// That they are the solute and whole waters, finite, and that no two atoms lie on one spot.
void check_coordinates(const Molecule& molecule, const Coordinates& coordinates);

/// How much longer than at rest a bond may be. Thermal motion stays far below the first, and two atoms that are swapped
/// pass it. The second leaves room for geometries that are distorted on purpose.
inline constexpr double conformer_slack = 0.8;
inline constexpr double snapshot_slack = 2;
void check_bonds(const Molecule& molecule, const Coordinates& coordinates, double slack);

/// As in "3 (C2)".
std::string atom_label(const Molecule& molecule, std::size_t atom);

}  // namespace yoke::solvate
