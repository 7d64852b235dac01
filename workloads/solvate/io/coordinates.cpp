// Reads coordinates from inpcrd, rst7 and PDB files, and checks them against the molecule.

#include <fmt/format.h>

#include <algorithm>

#include "io/elements.hpp"
#include "io/lines.hpp"
#include "jobs/checks.hpp"
#include "text/numbers.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::solvate {
namespace {

constexpr std::string_view unknown_format =
    "is neither a PDB file, with ATOM or HETATM records, nor an inpcrd, with a count on line 2 and then numbers";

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

/// Parses the second line of an inpcrd file, which has the number of atoms and optionally a time.
std::optional<std::size_t> atom_count_on(std::string_view line) {
  line = trimmed(line);
  return parse_number<std::size_t>(line.substr(0, line.find_first_of(" \t")));
}

/// Reads the rest of an inpcrd file. `lines` must be at the first line of coordinates.
Coordinates read_inpcrd(FixedWidthLines& lines, std::size_t atoms, const Molecule& molecule) {
  constexpr std::size_t width = 12;
  check_atom_count(lines, atoms, molecule);
  if (lines.has_line() && lines.line().find('.') == std::string::npos) lines.reject_file(unknown_format);
  Coordinates coordinates(atoms);
  std::size_t count = 0;
  for (; lines.has_line() && count <= 6 * atoms + 6; lines.advance()) {
    for (std::size_t first = 0; first < lines.line().size(); first += width, ++count) {
      const double number = lines.number(first, width);
      if (count < 3 * atoms) coordinates[count / 3][count % 3] = number;
    }
  }
  if (count < 3 * atoms) {
    lines.reject_file(
        fmt::format("is cut short: it has {} numbers, and its {} atoms need {}", count, atoms, 3 * atoms));
  }
  const auto is_box_after = [&](std::size_t before) {
    return count == before || count == before + 3 || count == before + 6;
  };
  if (!is_box_after(3 * atoms) && !is_box_after(6 * atoms)) {
    lines.reject_file(fmt::format("has numbers after its {} atoms that are neither their velocities nor a box", atoms));
  }
  check_read(lines.origin(), molecule, coordinates, snapshot_slack);
  return coordinates;
}

/// Collects the coordinates of each MODEL of a PDB file, one line at a time.
class PdbReader {
 public:
  PdbReader(const FixedWidthLines& lines, const Molecule& molecule) : lines_(lines), molecule_(molecule) {
    for (const Atom& atom : molecule.atoms) topology_names_.push_back(to_upper(atom.name));
  }

  void take_line() {
    if (lines_.starts_with("ATOM") || lines_.starts_with("HETATM")) {
      take_atom();
    } else if (lines_.starts_with("MODEL") || lines_.starts_with("END")) {
      if (is_open_ && atoms_.empty()) reject("it has no atoms");
      end_model();
      is_open_ = lines_.starts_with("MODEL");
    }
  }

  std::vector<Coordinates> finish() && {
    if (is_open_) reject("it has no ENDMDL, so the file is cut short");
    end_model();
    if (models_.empty()) {
      lines_.reject_file(unknown_format);
    }
    return std::move(models_);
  }

 private:
  void take_atom() {
    if (!lines_.field(16, 1).empty() && to_upper(lines_.field(16, 1)) != "A") {
      lines_.reject_line("the atom has an alternate location; give each conformer a MODEL of its own");
    }
    check_atom_count(lines_, atoms_.size() + 1, molecule_);
    if (atoms_.size() < molecule_.atoms.size()) {
      names_.push_back(to_upper(lines_.field(12, 4)));
      elements_.push_back(to_upper(lines_.field(76, 2)));
    }
    atoms_.push_back({lines_.number(30, 8), lines_.number(38, 8), lines_.number(46, 8)});
  }

  void end_model() {
    if (atoms_.empty()) return;
    if (names_.size() == topology_names_.size()) {
      if (models_.empty()) first_names_ = names_;
      check_order(topology_names_, "the topology");
      check_order(first_names_, "the first MODEL");
      check_elements();
    }
    check_read(where(), molecule_, atoms_, conformer_slack);
    models_.push_back(std::exchange(atoms_, {}));
    names_.clear();
    elements_.clear();
  }

  /// Rejects a model that has the expected atom names in a different order. Different names are accepted, since each
  /// program names atoms in its own way.
  void check_order(const std::vector<std::string>& expected, std::string_view source) const {
    const auto [found, wanted] = std::ranges::mismatch(names_, expected);
    if (found == names_.end() || !std::ranges::is_permutation(names_, expected)) return;
    reject(fmt::format("atoms are swapped: atom {} is {}, but {} has {} there; they must be in the same order",
                       found - names_.begin() + 1, files::excerpt(*found), source, files::excerpt(*wanted)));
  }

  void check_elements() const {
    for (std::size_t atom = 0; atom < elements_.size(); ++atom) {
      const std::string_view expected = element_symbol(molecule_.atoms[atom].atomic_number);
      const std::string& found = elements_[atom];
      // Only common elements are compared: some programs put other data in these columns, and D also means hydrogen.
      if (found == expected || expected.empty() || found.size() != 1 || found.find_first_of("HCNOFPS") != 0) continue;
      reject(fmt::format("atom {} should be {}, but is {}; are atoms swapped, or of another molecule?",
                         atom_label(molecule_, atom), expected, found));
    }
  }

  std::string where() const { return fmt::format("{}, MODEL {}", lines_.origin(), models_.size() + 1); }
  [[noreturn]] void reject(std::string_view problem) const { throw BadInput(fmt::format("{}: {}", where(), problem)); }

  const FixedWidthLines& lines_;
  const Molecule& molecule_;
  std::vector<std::string> topology_names_;
  std::vector<std::string> first_names_;
  std::vector<Coordinates> models_;
  // The model that is being read.
  bool is_open_ = false;
  Coordinates atoms_;
  std::vector<std::string> names_;
  std::vector<std::string> elements_;
};

}  // namespace

std::vector<Coordinates> read_coordinates(const std::string& path, const Molecule& molecule) {
  check_molecule(molecule);
  FixedWidthLines lines(path);
  if (lines.starts_with("%VERSION") || lines.starts_with("%FLAG")) lines.reject_file("is a topology, not coordinates");
  // Look for an inpcrd's atom count first, since its title may be blank or may look like a PDB record.
  const std::optional<std::size_t> first_count = atom_count_on(lines.line());
  if (const std::optional<std::size_t> count = atom_count_on(lines.next_line()); count || first_count) {
    if (count) lines.advance();
    lines.advance();
    return {read_inpcrd(lines, count ? *count : *first_count, molecule)};
  }
  PdbReader reader(lines, molecule);
  for (; lines.has_line(); lines.advance()) reader.take_line();
  return std::move(reader).finish();
}

}  // namespace yoke::solvate
