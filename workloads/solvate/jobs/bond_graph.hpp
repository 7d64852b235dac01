#pragma once

#include <algorithm>
#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// The atoms' neighbours, and which atoms are equivalent by symmetry. The molecule must be valid.
class BondGraph {
 public:
  explicit BondGraph(const Molecule& molecule);

  /// Returns the atoms that are bonded to `atom`, in ascending order.
  const std::vector<std::uint32_t>& neighbours(std::uint32_t atom) const { return neighbours_[atom]; }
  bool are_bonded(std::uint32_t atom, std::uint32_t other) const {
    return std::ranges::binary_search(neighbours_[atom], other);
  }
  /// Returns a number below that of the atoms, which equivalent atoms share.
  int symmetry_class(std::uint32_t atom) const { return symmetry_class_[atom]; }

  /// Says whether `torsion` is a proper one about the bond of `rotor`.
  bool turns_with(const Torsion& torsion, const Rotor& rotor) const;
  /// Returns the atoms that move when the far end of `rotor` turns, or none if its bond is in a ring.
  std::vector<std::uint32_t> far_side_of(const Rotor& rotor) const;

 private:
  std::vector<std::vector<std::uint32_t>> neighbours_;
  std::vector<int> symmetry_class_;
};

}  // namespace yoke::solvate
