#pragma once

// Evaluates the potential energy and the forces of one configuration.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "yoke/export.h"
#include "yoke/precision.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke {
class Device;
class Registry;
}  // namespace yoke

namespace yoke::solvate {

/// Adds this library's kernels to `registry`. Every device that `evaluate` or a `Sampler` uses must have them.
YOKE_API void register_kernels(Registry& registry);

/// The terms of the potential energy. The first seven involve only the solute. `lj` stands for Lennard-Jones, and `14`
/// for the scaled 1-4 pairs. The wall keeps the waters in the droplet, and the tether keeps the solute at its centre.
enum class Term : std::uint8_t {
  bond,
  angle,
  torsion,
  lj14,
  lj,
  coulomb14,
  coulomb,
  water_bond,
  water_angle,
  wall,
  tether,
  water_water_lj,
  solute_water_lj,
  water_water_coulomb,
  solute_water_coulomb,
};

inline constexpr std::size_t term_count = 15;
inline constexpr std::array<std::string_view, term_count> term_names{"bond",
                                                                     "angle",
                                                                     "torsion",
                                                                     "lj14",
                                                                     "lj",
                                                                     "coulomb14",
                                                                     "coulomb",
                                                                     "water_bond",
                                                                     "water_angle",
                                                                     "wall",
                                                                     "tether",
                                                                     "water_water_lj",
                                                                     "solute_water_lj",
                                                                     "water_water_coulomb",
                                                                     "solute_water_coulomb"};

/// The potential energy by term, in kcal/mol.
struct Energy {
  static constexpr std::size_t solute_terms = 7;

  constexpr double& operator[](Term term) { return terms[static_cast<std::size_t>(term)]; }
  constexpr double operator[](Term term) const { return terms[static_cast<std::size_t>(term)]; }

  /// Returns the sum of the terms that involve only the solute.
  constexpr double solute() const { return sum_of(solute_terms); }
  constexpr double total() const { return sum_of(term_count); }

  std::array<double, term_count> terms{};

 private:
  constexpr double sum_of(std::size_t count) const {
    double sum = 0;
    for (std::size_t term = 0; term < count; ++term) sum += terms[term];
    return sum;
  }
};

/// The result of `evaluate`.
struct Evaluation {
  Energy energy;
  std::vector<Point> forces;  ///< The force on each atom, in kcal/mol/Å.
};

/// How strongly a solute interacts with the water: 1 is in full, and 0 is not at all. The terms within the solute are
/// never scaled.
struct Coupling {
  double charge = 1;
  double lennard_jones = 1;  ///< Below 1, the term has a soft core.
};

/// The cutoff of the nonbonded terms in a periodic box, in Å.
inline constexpr double box_cutoff = 10;

/// A cubic periodic box of rigid water, with the force field that `Hydration` uses.
struct PeriodicBox {
  double edge = 0;  ///< In Å. It must exceed twice `box_cutoff`.
  Coupling coupling;
};

struct EnergyOptions {
  /// The precision of the nonbonded pairs that involve water. Positions, the other terms and the energy totals are
  /// always doubles.
  Precision precision = Precision::full;
  /// The radius of the spherical wall around the origin, in Å. By default, the sphere has a volume of 29.9 Å³ for each
  /// water plus 10 Å³ for each solute atom.
  std::optional<double> wall_radius;
  /// If this is set, the waters fill a periodic box. Their pairs are then floats, whatever `precision` says.
  std::optional<PeriodicBox> box;
};

/// Computes the energy and forces of a solute on `device`, and blocks until they are ready.
///
/// If `coordinates` has waters after the solute's atoms, the solute is in a droplet; otherwise it is in vacuum.
///
/// Throws `InvalidArgument` if the molecule is inconsistent, if the coordinates don't match it, or if two atoms
/// overlap.
YOKE_API Evaluation evaluate(const Device& device, const Molecule& molecule, const Coordinates& coordinates,
                             const EnergyOptions& options = {});

}  // namespace yoke::solvate
