// Finds a molecule's rotatable bonds, and their symmetry, from its graph of bonds.

#include "jobs/rotors.hpp"

#include <algorithm>
#include <optional>

#include "jobs/bond_graph.hpp"
#include "jobs/checks.hpp"
#include "kernels/constants.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

/// A bond graph with the shape at each atom.
class RotorGraph : public BondGraph {
 public:
  /// One end of a rotatable bond: its heaviest neighbour, and the rotational symmetry of its groups.
  struct End {
    std::uint32_t heaviest;
    int symmetry;
  };

  explicit RotorGraph(const Molecule& molecule)
      : BondGraph(molecule), atoms_(molecule.atoms), is_straight_(atoms_.size()), angle_deficits_(atoms_.size()) {
    for (const Angle& angle : molecule.angles) {
      if (angle.radians > 170 * degree) is_straight_[angle.atoms[1]] = true;
      angle_deficits_[angle.atoms[1]] += 120 * degree - angle.radians;
    }
  }

  /// The three angles at an amine's nitrogen add up to about 330°. Those of aniline, which inverts freely, reach 347°.
  bool is_pyramidal(std::uint32_t atom) const {
    return !is_carbon(atom) && neighbours(atom).size() == 3 && angle_deficits_[atom] > 20 * degree;
  }

  /// Describes the end at `atom` of its bond with `partner`. Returns nothing if rotating that end's groups about the
  /// bond does not change the molecule's shape.
  std::optional<End> end_at(std::uint32_t atom, std::uint32_t partner) const {
    std::vector<std::uint32_t> groups = neighbours(atom);
    std::erase(groups, partner);
    if (groups.empty() || is_straight_[atom]) return std::nullopt;
    const std::uint32_t heaviest =
        std::ranges::max(groups, {}, [&](std::uint32_t each) { return atoms_[each].atomic_number; });
    const bool are_equivalent = std::ranges::all_of(
        groups, [&](std::uint32_t each) { return symmetry_class(each) == symmetry_class(heaviest); });
    if (atoms_[heaviest].atomic_number == 1 && is_carbon(atom)) return std::nullopt;
    if (are_equivalent && groups.size() > 2) return std::nullopt;
    return End{heaviest, are_equivalent && !is_pyramidal(atom) ? static_cast<int>(groups.size()) : 1};
  }

 private:
  bool is_carbon(std::uint32_t atom) const { return atoms_[atom].atomic_number == 6; }

  const std::vector<Atom>& atoms_;
  std::vector<bool> is_straight_;
  std::vector<double> angle_deficits_;  ///< The sum, over an atom's angles, of how far each is below 120°.
};

}  // namespace

double Rotor::angle_in(const Coordinates& coordinates) const {
  const auto bond = [&](std::size_t first) {
    return vector_to(coordinates.at(atoms[first + 1])) - vector_to(coordinates.at(atoms[first]));
  };
  return dihedral(bond(0), bond(1), bond(2));
}

bool ends_in_hydrogen(const Molecule& molecule, const Rotor& rotor) {
  return molecule.atoms[rotor.atoms[0]].atomic_number == 1 || molecule.atoms[rotor.atoms[3]].atomic_number == 1;
}

std::vector<Rotor> rotors_of(const Molecule& molecule) {
  check_molecule(molecule);
  const RotorGraph graph(molecule);
  std::vector<Rotor> rotors;
  for (std::uint32_t first = 0; first < molecule.atoms.size(); ++first) {
    for (const std::uint32_t second : graph.neighbours(first)) {
      if (second < first) continue;
      const auto near = graph.end_at(first, second);
      const auto far = graph.end_at(second, first);
      if (!near || !far || near->heaviest == far->heaviest) continue;
      rotors.push_back({{near->heaviest, first, second, far->heaviest}, std::max(near->symmetry, far->symmetry)});
    }
  }
  std::stable_partition(rotors.begin(), rotors.end(),
                        [&](const Rotor& rotor) { return !ends_in_hydrogen(molecule, rotor); });
  return rotors;
}

std::vector<Rotor> watched_torsions_of(const Molecule& molecule) {
  const std::vector<Rotor> rotors = rotors_of(molecule);
  const RotorGraph graph(molecule);
  std::vector<Rotor> torsions = rotors;
  std::vector<bool> is_watched(molecule.atoms.size());
  const auto watch_other_group = [&](Rotor torsion, std::size_t end, std::uint32_t centre) {
    if (!graph.is_pyramidal(centre) || is_watched[centre]) return;
    for (const std::uint32_t group : graph.neighbours(centre)) {
      if (std::ranges::count(torsion.atoms, group) > 0) continue;
      torsion.atoms[end] = group;
      torsions.push_back(torsion);
      is_watched[centre] = true;
      return;
    }
  };
  for (const Rotor& rotor : rotors) {
    watch_other_group(rotor, 0, rotor.atoms[1]);
    watch_other_group(rotor, 3, rotor.atoms[2]);
  }
  return torsions;
}

}  // namespace yoke::solvate
