#pragma once

#include <optional>
#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// The distinct conformers of a molecule. Each has a cell of torsion space, which holds the points that are nearer to
/// one of its symmetric copies than to any copy of another.
struct ConformerCells {
  /// An angle for each rotor.
  using Angles = std::vector<double>;
  struct Cell {
    Coordinates start;
    std::vector<Angles> centres;  ///< The angles of the symmetric copies. The first are those of `start`.
  };

  ConformerCells() = default;
  /// Throws `InvalidArgument` if a conformer is a diastereomer of the first.
  ConformerCells(const Molecule& molecule, const std::vector<Coordinates>& conformers);

  /// Adds a conformer, with a new cell unless it is like a known one. Returns false for a diastereomer of the first.
  bool add(const Molecule& molecule, const Coordinates& conformer);

  Angles angles_in(const Coordinates& coordinates) const;
  /// Returns a cell with a centre that is within 30° of `angles` in every rotor, if there is one.
  std::optional<std::size_t> cell_like(const Angles& angles) const;
  /// Says whether a rotor's angle differs by over 30° between the starts of the cells.
  bool starts_differ_in(std::size_t rotor) const;

  std::vector<Rotor> rotors;
  std::vector<Cell> cells;
  std::vector<std::size_t> cell_of_conformer;
};

/// Returns the magnitude of the difference of two angles, from 0 to π.
double angle_between(double first, double second);

}  // namespace yoke::solvate
