#pragma once

// Units everywhere: kcal/mol, Å, e, g/mol, fs and radians. Atoms count from 0.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace yoke::solvate {

inline constexpr std::size_t max_solute_atoms = 1000;
inline constexpr std::size_t max_waters = 10'000;
inline constexpr int max_periodicity = 16;

using Point = std::array<double, 3>;
/// The solute's atoms, and then O, H and H of each water.
using Coordinates = std::vector<Point>;

struct Atom {
  std::string name;
  int atomic_number = 0;  ///< 0 if unknown.
  double mass = 0;
  double charge = 0;
  /// Of Lennard-Jones. A pair takes the mean of the sigmas, and the geometric mean of the epsilons.
  double sigma = 0;
  double epsilon = 0;
};

/// stiffness (r - length)²
struct Bond {
  std::array<std::uint32_t, 2> atoms{};
  double stiffness = 0;
  double length = 0;
};

/// stiffness (θ - radians)²
struct Angle {
  std::array<std::uint32_t, 3> atoms{};
  double stiffness = 0;
  double radians = 0;
};

/// barrier (1 + cos(periodicity φ - phase)), proper or improper.
struct Torsion {
  std::array<std::uint32_t, 4> atoms{};
  double barrier = 0;
  int periodicity = 0;
  double phase = 0;
};

/// The ends of a torsion, whose attraction is weakened.
struct Pair14 {
  std::array<std::uint32_t, 2> atoms{};
  double coulomb_divisor = 1.2;
  double lj_divisor = 2;
};

/// A solute in AMBER's force field.
struct Molecule {
  std::vector<Atom> atoms;
  std::vector<Bond> bonds;
  std::vector<Angle> angles;
  std::vector<Torsion> torsions;
  std::vector<Pair14> pairs14;
  /// Pairs with no Coulomb or Lennard-Jones term, beyond what `pairs14` gives them.
  std::vector<std::array<std::uint32_t, 2>> exclusions;
};

/// A bond about which the molecule can change its shape, named by the heaviest neighbour at each end.
struct Rotor {
  /// In (-π, π].
  double angle_in(const Coordinates& coordinates) const;

  std::array<std::uint32_t, 4> atoms{};
  /// 2 if half a turn swaps like groups, as in a phenyl ring; else 1.
  int symmetry = 1;
};

/// One for each bond between heavy atoms that both have another heavy neighbour, rings included. Left out are bonds
/// next to a straight angle, and those with three like groups at one end, such as CF3.
///
/// Throws `InvalidArgument` if `molecule` is inconsistent.
std::vector<Rotor> rotors_of(const Molecule& molecule);

}  // namespace yoke::solvate
