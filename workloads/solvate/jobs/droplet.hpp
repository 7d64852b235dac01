#pragma once

#include "kernels/declarations.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {

/// Returns the solute's atoms without any waters, shifted so that their centre of mass is at the origin.
Coordinates centred(const Molecule& molecule, const Coordinates& conformer);

/// Validates the conformers, and returns them `centred`. Throws `InvalidArgument`, with the conformer's number.
std::vector<Coordinates> centred_solutes(const Molecule& molecule, const std::vector<Coordinates>& conformers);

/// Returns roughly the closest distance between the atom and an oxygen in liquid water.
double clearance_of(const Atom& atom);
/// Appends the water with the given number. Its orientation is random, from the random numbers of `move`.
void add_water(const Vector3& oxygen, const kernels::Move& move, std::uint32_t water, Coordinates& coordinates);

/// Surrounds a centred solute with waters, on the free lattice sites that are nearest to the origin. The lattice and
/// each water are rotated at random, with the random numbers of `move`.
Coordinates build_droplet(const Molecule& molecule, const Coordinates& solute, const kernels::SystemShape& shape,
                          const kernels::Move& move);

}  // namespace yoke::solvate
