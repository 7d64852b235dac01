#pragma once

// Validates settings, molecules and coordinates. Each check throws `InvalidArgument`, with a message that numbers atoms
// from 1.

#include <fmt/format.h>

#include <string>

#include "yoke/error.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

template <class Number>
void check_range(std::string_view what, Number given, double min, double max) {
  if (static_cast<double>(given) >= min && static_cast<double>(given) <= max) return;
  throw InvalidArgument(fmt::format("{} is {}; it must be from {} to {}", what, given, min, max));
}

/// Checks that all parameters are in range, and that each term names distinct atoms of the molecule.
void check_molecule(const Molecule& molecule);

/// Checks that the coordinates are finite, cover the solute and then only whole waters, and that no two atoms overlap.
void check_coordinates(const Molecule& molecule, const Coordinates& coordinates);

/// How far a bond may exceed its rest length, in Å. Thermal motion stays far below `conformer_slack`, while two swapped
/// atoms exceed it. `snapshot_slack` also allows geometries that are distorted on purpose.
inline constexpr double conformer_slack = 0.8;
inline constexpr double snapshot_slack = 2;

/// Checks that each bond has at least half its rest length, and exceeds that length by at most `slack`.
void check_bonds(const Molecule& molecule, const Coordinates& coordinates, double slack);

/// Names an atom for a message, as in "3 (C2)".
std::string atom_label(const Molecule& molecule, std::size_t atom);

}  // namespace yoke::solvate
