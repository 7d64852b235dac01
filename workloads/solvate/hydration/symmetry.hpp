#pragma once

#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// Returns the copies of `conformer` that are the same molecule as `reference`, atom for atom. A copy has equivalent
/// atoms swapped, or is a mirror image, or both, and each of its stereocentres has the handedness that it has in
/// `reference`. Swaps of terminal atoms that cannot change any of `rotors` are left out.
///
/// Returns none if `conformer` is a diastereomer of `reference`, and at most a few hundred.
std::vector<Coordinates> symmetric_copies(const Molecule& molecule, const std::vector<Rotor>& rotors,
                                          const Coordinates& conformer, const Coordinates& reference);

}  // namespace yoke::solvate
