#include "jobs/bond_graph.hpp"

#include <map>
#include <utility>

namespace yoke::solvate {

BondGraph::BondGraph(const Molecule& molecule) : neighbours_(molecule.atoms.size()) {
  for (const Bond& bond : molecule.bonds) {
    neighbours_[bond.atoms[0]].push_back(bond.atoms[1]);
    neighbours_[bond.atoms[1]].push_back(bond.atoms[0]);
  }
  for (std::vector<std::uint32_t>& list : neighbours_) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  // The classes are refined until they are stable: two atoms are equivalent if they have the same element and
  // equivalent neighbours.
  for (const Atom& atom : molecule.atoms) symmetry_class_.push_back(atom.atomic_number);
  for (std::size_t classes_before = 0;;) {
    std::map<std::vector<int>, int> classes;
    std::vector<int> refined;
    for (std::size_t atom = 0; atom < neighbours_.size(); ++atom) {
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

bool BondGraph::turns_with(const Torsion& torsion, const Rotor& rotor) const {
  const auto& [first, near, far, last] = torsion.atoms;
  return std::minmax(near, far) == std::minmax(rotor.atoms[1], rotor.atoms[2]) && are_bonded(first, near) &&
         are_bonded(far, last);
}

std::vector<std::uint32_t> BondGraph::far_side_of(const Rotor& rotor) const {
  std::vector<std::uint32_t> side{rotor.atoms[2]};
  std::vector<bool> is_listed(neighbours_.size());
  is_listed[rotor.atoms[1]] = is_listed[rotor.atoms[2]] = true;
  for (std::size_t next = 0; next < side.size(); ++next) {
    for (const std::uint32_t neighbour : neighbours_[side[next]]) {
      if (next > 0 && neighbour == rotor.atoms[1]) return {};
      if (!is_listed[neighbour]) side.push_back(neighbour);
      is_listed[neighbour] = true;
    }
  }
  return side;
}

}  // namespace yoke::solvate
