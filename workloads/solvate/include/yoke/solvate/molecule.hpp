#pragma once

// A solute and its force field.
//
// The whole library uses the units kcal/mol, Å, e, g/mol, fs and radians. Atoms are numbered from 0.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "yoke/export.h"

namespace yoke::solvate {

inline constexpr std::size_t max_solute_atoms = 1000;
inline constexpr std::size_t max_waters = 10'000;
inline constexpr int max_periodicity = 16;

using Point = std::array<double, 3>;
/// The positions of the solute's atoms, followed by those of O, H and H for each water.
using Coordinates = std::vector<Point>;

struct Atom {
  std::string name;
  int atomic_number = 0;  ///< 0 if unknown.
  double mass = 0;
  double charge = 0;
  /// The Lennard-Jones parameters. A pair of atoms uses the arithmetic mean of their sigmas and the geometric mean of
  /// their epsilons (the Lorentz-Berthelot rule).
  double sigma = 0;
  double epsilon = 0;
};

/// A harmonic bond, with the energy stiffness (r - length)².
struct Bond {
  std::array<std::uint32_t, 2> atoms{};
  double stiffness = 0;
  double length = 0;
};

/// A harmonic angle, with the energy stiffness (θ - radians)².
struct Angle {
  std::array<std::uint32_t, 3> atoms{};
  double stiffness = 0;
  double radians = 0;
};

/// A proper or improper torsion, with the energy barrier (1 + cos(periodicity φ - phase)).
struct Torsion {
  std::array<std::uint32_t, 4> atoms{};
  double barrier = 0;
  int periodicity = 0;
  double phase = 0;
};

/// A 1-4 pair: the two end atoms of a torsion, whose Coulomb and Lennard-Jones terms are scaled down.
struct Pair14 {
  std::array<std::uint32_t, 2> atoms{};
  double coulomb_divisor = 1.2;
  double lj_divisor = 2;
};

/// A solute with its parameters in AMBER's force field.
struct Molecule {
  std::vector<Atom> atoms;
  std::vector<Bond> bonds;
  std::vector<Angle> angles;
  std::vector<Torsion> torsions;
  std::vector<Pair14> pairs14;
  /// The pairs that have no Coulomb or Lennard-Jones term, apart from any scaled one in `pairs14`.
  std::vector<std::array<std::uint32_t, 2>> exclusions;
};

/// A rotatable bond. `atoms` defines its dihedral angle: the bond's two atoms, between the heaviest neighbour of each.
struct YOKE_API Rotor {
  /// Returns the dihedral angle, in (-π, π].
  double angle_in(const Coordinates& coordinates) const;

  std::array<std::uint32_t, 4> atoms{};
  /// This is 2 if half a turn swaps equivalent groups, as in a phenyl ring or an amide's NH2. Otherwise it is 1, even
  /// for an amine's NH2, which is pyramidal.
  int symmetry = 1;
};

/// Finds the rotatable bonds of `molecule`.
///
/// A bond counts, even in a ring, if each of its atoms has another heavy neighbour, or is not carbon and has a
/// hydrogen. It does not count if it is next to a linear angle, or has three equivalent groups at one end, such as CF3
/// or NH3+. The rotors that end in a hydrogen, such as C-C-O-H, come last.
///
/// Throws `InvalidArgument` if `molecule` is inconsistent.
YOKE_API std::vector<Rotor> rotors_of(const Molecule& molecule);

}  // namespace yoke::solvate
