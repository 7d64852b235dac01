#pragma once

// Finds the conformers that dynamics would not reach from the given ones, such as the other form of an acid or an
// amide.

#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

struct CompletedConformers {
  std::vector<Coordinates> conformers;  ///< The given conformers, followed by the added ones.
  std::vector<Rotor> left_out;          ///< The slow rotors whose conformers would have exceeded the limit.
};

/// Scans each rotor in vacuum. If a high barrier hides a well that may matter in water, each conformer gets a copy in
/// that well. Rings and double bonds are not turned. The molecule and the conformers must be valid.
CompletedConformers turn_slow_rotors(const Molecule& molecule, std::vector<Coordinates> conformers, std::size_t limit);

}  // namespace yoke::solvate
