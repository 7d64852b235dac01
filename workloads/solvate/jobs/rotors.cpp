// Finds a molecule's rotatable bonds, and their symmetry, from its graph of bonds.

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "jobs/checks.hpp"
#include "kernels/constants.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

/// The atoms' neighbours, and which atoms are equivalent by symmetry.
class BondGraph {
 public:
  /// One end of a rotatable bond: its heaviest neighbour, and the rotational symmetry of its groups.
  struct End {
    std::uint32_t heaviest;
    int symmetry;
  };

  explicit BondGraph(const Molecule& molecule)
      : atoms_(molecule.atoms), neighbours_(atoms_.size()), is_straight_(atoms_.size()) {
    for (const Bond& bond : molecule.bonds) {
      neighbours_[bond.atoms[0]].push_back(bond.atoms[1]);
      neighbours_[bond.atoms[1]].push_back(bond.atoms[0]);
    }
    for (std::vector<std::uint32_t>& list : neighbours_) {
      std::ranges::sort(list);
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    for (const Angle& angle : molecule.angles) {
      if (angle.radians > 170 * degree) is_straight_[angle.atoms[1]] = true;
    }
    find_symmetry_classes();
  }

  const std::vector<std::uint32_t>& neighbours(std::uint32_t atom) const { return neighbours_[atom]; }

  /// Describes the end at `atom` of its bond with `partner`. Returns nothing if rotating that end's groups about the
  /// bond does not change the molecule's shape.
  std::optional<End> end_at(std::uint32_t atom, std::uint32_t partner) const {
    std::vector<std::uint32_t> groups = neighbours_[atom];
    std::erase(groups, partner);
    if (groups.empty() || is_straight_[atom]) return std::nullopt;
    const std::uint32_t heaviest =
        std::ranges::max(groups, {}, [&](std::uint32_t each) { return atoms_[each].atomic_number; });
    const bool are_equivalent = std::ranges::all_of(
        groups, [&](std::uint32_t each) { return symmetry_class_[each] == symmetry_class_[heaviest]; });
    if (atoms_[heaviest].atomic_number == 1 || (are_equivalent && groups.size() > 2)) return std::nullopt;
    return End{heaviest, are_equivalent ? static_cast<int>(groups.size()) : 1};
  }

 private:
  /// Classifies the atoms by iterative refinement: two are equivalent if they have the same element and equivalent
  /// neighbours.
  void find_symmetry_classes() {
    for (const Atom& atom : atoms_) symmetry_class_.push_back(atom.atomic_number);
    for (std::size_t classes_before = 0;;) {
      std::map<std::vector<int>, int> classes;
      std::vector<int> refined;
      for (std::size_t atom = 0; atom < atoms_.size(); ++atom) {
        std::vector<int> around;
        for (const std::uint32_t neighbour : neighbours_[atom]) around.push_back(symmetry_class_[neighbour]);
        std::ranges::sort(around);
        around.push_back(symmetry_class_[atom]);
        refined.push_back(classes.try_emplace(around, static_cast<int>(classes.size())).first->second);
      }
      symmetry_class_ = refined;
      if (std::exchange(classes_before, classes.size()) == classes.size()) return;
    }
  }

  const std::vector<Atom>& atoms_;
  std::vector<std::vector<std::uint32_t>> neighbours_;
  std::vector<bool> is_straight_;
  std::vector<int> symmetry_class_;
};

}  // namespace

double Rotor::angle_in(const Coordinates& coordinates) const {
  const auto bond = [&](std::size_t first) {
    return vector_to(coordinates.at(atoms[first + 1])) - vector_to(coordinates.at(atoms[first]));
  };
  return dihedral(bond(0), bond(1), bond(2));
}

std::vector<Rotor> rotors_of(const Molecule& molecule) {
  check_molecule(molecule);
  const BondGraph graph(molecule);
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
  return rotors;
}

}  // namespace yoke::solvate
