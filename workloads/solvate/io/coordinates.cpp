// Reads coordinates from inpcrd, rst7 and PDB files, and tells those from the other formats.

#include <fmt/format.h>

#include "io/conformer_list.hpp"
#include "io/small_molecules.hpp"
#include "jobs/checks.hpp"
#include "text/numbers.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::solvate {
namespace {

constexpr std::string_view unknown_format =
    "is neither a PDB file, with ATOM or HETATM records, nor an inpcrd, with a count on line 2 and then numbers, "
    "nor SDF or mol2";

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

/// Reads the coordinates of each MODEL of a PDB file.
std::vector<Coordinates> read_pdb(FixedWidthLines& lines, const Molecule& molecule) {
  ConformerList models(lines, molecule, "MODEL");
  bool is_open = false;
  for (; lines.has_line(); lines.advance()) {
    if (lines.starts_with("ATOM") || lines.starts_with("HETATM")) {
      if (!lines.field(16, 1).empty() && to_upper(lines.field(16, 1)) != "A") {
        lines.reject_line(
            "column 17 has an alternate location; give each conformer a MODEL of its own, or restore the file's "
            "columns");
      }
      models.add_atom(lines.field(12, 4), lines.field(76, 2),
                      {lines.number(30, 8), lines.number(38, 8), lines.number(46, 8)});
    } else if (lines.starts_with("MODEL") || lines.starts_with("END")) {
      if (is_open && !models.has_atoms()) models.reject("it has no atoms");
      models.end_conformer();
      is_open = lines.starts_with("MODEL");
    }
  }
  if (is_open) models.reject("it has no ENDMDL, so the file is cut short");
  models.end_conformer();
  return std::move(models).take();
}

}  // namespace

std::vector<Coordinates> read_coordinates(const std::string& path, const Molecule& molecule) {
  check_molecule(molecule);
  FixedWidthLines lines(path);
  if (lines.starts_with("%VERSION") || lines.starts_with("%FLAG")) lines.reject_file("is a topology, not coordinates");
  if (is_at_sdf(lines)) return read_sdf(lines, molecule);
  // Look for an inpcrd's atom count first, since its title may be blank or may look like a PDB record.
  const std::optional<std::size_t> first_count = atom_count_on(lines.line());
  if (const std::optional<std::size_t> count = atom_count_on(lines.ahead(1)); count || first_count) {
    if (count) lines.advance();
    lines.advance();
    return {read_inpcrd(lines, count ? *count : *first_count, molecule)};
  }
  while (lines.starts_with("#")) lines.advance();
  std::vector<Coordinates> found =
      lines.starts_with("@<TRIPOS>") ? read_mol2(lines, molecule) : read_pdb(lines, molecule);
  if (found.empty()) lines.reject_file(unknown_format);
  return found;
}

}  // namespace yoke::solvate
