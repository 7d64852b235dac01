#pragma once

#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

bool ends_in_hydrogen(const Molecule& molecule, const Rotor& rotor);

/// Returns the torsions that tell a molecule's conformers apart: those of `rotors_of`, followed by one more for each
/// pyramidal atom at the end of a rotor. An amine can invert while one of its groups stays in place, so the extra
/// torsion follows the other group.
std::vector<Rotor> watched_torsions_of(const Molecule& molecule);

}  // namespace yoke::solvate
