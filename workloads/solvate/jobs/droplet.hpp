#pragma once

#include "kernels/declarations.hpp"

namespace yoke::solvate {

/// The solute's atoms alone, with their centre of mass at the origin.
Coordinates centred(const Molecule& molecule, const Coordinates& conformer);

/// A centred solute, and waters on the free sites of a lattice that are nearest to the origin. The lattice and each
/// water are turned at random, by the numbers of `move`.
Coordinates build_droplet(const Molecule& molecule, const Coordinates& solute, const kernels::SystemShape& shape,
                          const kernels::Move& move);

}  // namespace yoke::solvate
