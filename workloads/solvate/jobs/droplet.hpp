#pragma once

#include "kernels/declarations.hpp"

namespace yoke::solvate {

/// Returns the solute's atoms without any waters, shifted so that their centre of mass is at the origin.
Coordinates centred(const Molecule& molecule, const Coordinates& conformer);

/// Surrounds a centred solute with waters, on the free lattice sites that are nearest to the origin. The lattice and
/// each water are rotated at random, with the random numbers of `move`.
Coordinates build_droplet(const Molecule& molecule, const Coordinates& solute, const kernels::SystemShape& shape,
                          const kernels::Move& move);

}  // namespace yoke::solvate
