#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "yoke/precision.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke {
class Device;
class Registry;
}  // namespace yoke

namespace yoke::solvate {

/// Every device that takes this library's tasks needs them.
void register_kernels(Registry& registry);

/// The solute's own come first.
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

/// Potential energy in kcal/mol.
struct Energy {
  static constexpr std::size_t solute_terms = 7;

  constexpr double& operator[](Term term) { return terms[static_cast<std::size_t>(term)]; }
  constexpr double operator[](Term term) const { return terms[static_cast<std::size_t>(term)]; }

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

struct Evaluation {
  Energy energy;
  std::vector<Point> forces;  ///< In kcal/mol/Å.
};

struct EnergyOptions {
  /// Of the pairs that involve water. Positions, the other terms and all sums of energies are doubles.
  Precision precision = Precision::full;
  /// About the origin. By default, that of a sphere with 29.9 Å³ for each water and 10 Å³ for each solute atom.
  std::optional<double> wall_radius;
};

/// The energy and forces of a solute, in a droplet if `coordinates` go on with waters.
///
/// Throws `InvalidArgument` if the molecule is inconsistent or the coordinates don't fit it, as when two atoms lie on
/// one spot.
Evaluation evaluate(const Device& device, const Molecule& molecule, const Coordinates& coordinates,
                    const EnergyOptions& options = {});

}  // namespace yoke::solvate
