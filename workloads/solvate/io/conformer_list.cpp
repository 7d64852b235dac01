#include "io/conformer_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/elements.hpp"
#include "jobs/checks.hpp"
#include "yoke/error.hpp"

namespace yoke::solvate {

void check_atom_count(const FixedWidthLines& lines, std::size_t atoms, const Molecule& molecule) {
  if (atoms <= molecule.atoms.size() + 3 * max_waters) return;
  lines.reject_line(fmt::format("there are more atoms than the solute and {} waters, which is the limit", max_waters));
}

void check_read(std::string_view where, const Molecule& molecule, const Coordinates& coordinates, double slack) {
  try {
    check_coordinates(molecule, coordinates);
    check_bonds(molecule, coordinates, slack);
  } catch (const InvalidArgument& error) {
    throw BadInput(fmt::format("{}: {}", where, error.what()));
  }
}

ConformerList::ConformerList(const FixedWidthLines& lines, const Molecule& molecule, std::string_view unit)
    : lines_(lines), molecule_(molecule), unit_(unit) {
  for (const Atom& atom : molecule.atoms) topology_names_.push_back(to_upper(atom.name));
}

void ConformerList::add_atom(std::string_view name, std::string_view element, const Point& position) {
  check_atom_count(lines_, atoms_.size() + 1, molecule_);
  if (atoms_.size() < molecule_.atoms.size()) {
    names_.push_back(to_upper(name));
    elements_.push_back(to_upper(element));
  }
  atoms_.push_back(position);
}

void ConformerList::end_conformer() {
  if (atoms_.empty()) return;
  if (names_.size() == topology_names_.size()) {
    if (conformers_.empty()) first_names_ = names_;
    check_order(topology_names_, "the topology");
    check_order(first_names_, fmt::format("the first {}", unit_));
    check_elements();
  }
  check_read(where(), molecule_, atoms_, conformer_slack);
  conformers_.push_back(std::exchange(atoms_, {}));
  names_.clear();
  elements_.clear();
}

/// Rejects a conformer that has the expected atom names in a different order. Different names are accepted, since each
/// program names atoms in its own way.
void ConformerList::check_order(const std::vector<std::string>& expected, std::string_view source) const {
  const auto [found, wanted] = std::ranges::mismatch(names_, expected);
  if (found == names_.end() || !std::ranges::is_permutation(names_, expected)) return;
  reject(fmt::format("atoms are swapped: atom {} is {}, but {} has {} there; they must be in the same order",
                     found - names_.begin() + 1, files::excerpt(*found), source, files::excerpt(*wanted)));
}

void ConformerList::check_elements() const {
  for (std::size_t atom = 0; atom < elements_.size(); ++atom) {
    const std::string_view expected = element_symbol(molecule_.atoms[atom].atomic_number);
    const std::string& found = elements_[atom];
    // Only common elements are compared: some programs put other data in these columns, and D also means hydrogen.
    if (found == expected || expected.empty() || found.size() != 1 || found.find_first_of("HCNOFPS") != 0) continue;
    reject(fmt::format("atom {} should be {}, but is {}; are atoms swapped, or of another molecule?",
                       atom_label(molecule_, atom), expected, found));
  }
}

std::string ConformerList::where() const {
  return fmt::format("{}, {} {}", lines_.origin(), unit_, conformers_.size() + 1);
}

void ConformerList::reject(std::string_view problem) const { throw BadInput(fmt::format("{}: {}", where(), problem)); }

}  // namespace yoke::solvate
