#include "io/small_molecules.hpp"

#include <fmt/format.h>

#include "io/conformer_list.hpp"
#include "text/numbers.hpp"

namespace yoke::solvate {
namespace {

bool is_counts_line(std::string_view line) {
  return line.size() > 30 && (line.ends_with("V2000") || line.ends_with("V3000"));
}

/// Parses the three words from `first` on.
Point position_in(const FixedWidthLines& lines, const std::vector<std::string_view>& words, std::size_t first) {
  Point position{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::optional<double> value =
        first + axis < words.size() ? fortran_number(words[first + axis]) : std::nullopt;
    if (!value) lines.reject_line(fmt::format("words {} to {} should be an atom's coordinates", first + 1, first + 3));
    position[axis] = *value;
  }
  return position;
}

/// Reads the atoms of an SDF record, from its counts line to `M  END`. Returns whether all have a z of 0.
bool read_sdf_atoms(FixedWidthLines& lines, ConformerList& records) {
  bool is_flat = true;
  const auto add = [&](std::string_view element, const Point& position) {
    records.add_atom("", element, position);
    is_flat = is_flat && position[2] == 0;
  };
  const std::size_t count =
      lines.line().ends_with("V2000") ? parse_number<std::size_t>(lines.field(0, 3)).value_or(0) : 0;
  for (std::size_t atom = 0; atom < count && lines.advance(); ++atom)
    add(lines.field(31, 3), {lines.number(0, 10), lines.number(10, 10), lines.number(20, 10)});
  bool is_in_atoms = false;
  for (bool is_continued = false; lines.advance() && !lines.starts_with("M  END");
       is_continued = lines.line().ends_with('-')) {
    if (lines.starts_with("M  V30 BEGIN") || lines.starts_with("M  V30 END")) {
      is_in_atoms = lines.starts_with("M  V30 BEGIN ATOM");
    } else if (is_in_atoms && !is_continued) {
      const std::vector<std::string_view> words = words_of(lines.line());
      const Point position = position_in(lines, words, 4);
      add(words[3], position);
    }
  }
  if (!lines.has_line()) records.reject("it has no 'M  END', so the file is cut short");
  if (!records.has_atoms()) records.reject("it has no atoms");
  return is_flat;
}

}  // namespace

bool is_at_sdf(FixedWidthLines& lines) {
  // Three lines stand before the counts, and any of them may be blank.
  for (std::size_t count = 0; count <= 3; ++count) {
    if (is_counts_line(lines.ahead(count))) return true;
  }
  return false;
}

std::vector<Coordinates> read_sdf(FixedWidthLines& lines, const Molecule& molecule) {
  ConformerList records(lines, molecule, "record");
  for (; lines.has_line(); lines.advance()) {
    if (!is_at_sdf(lines)) records.reject("its fourth line does not end in V2000 or V3000");
    bool is_drawing = false;
    for (; !is_counts_line(lines.line()); lines.advance()) is_drawing = is_drawing || lines.field(20, 2) == "2D";
    if (read_sdf_atoms(lines, records) && is_drawing)
      records.reject("it is a 2D drawing; make 3D conformers with hydrogens, as with RDKit's AddHs and EmbedMolecule");
    records.end_conformer();
    // Data items follow up to the end of the record.
    while (lines.has_line() && !lines.starts_with("$$$$")) {
      if (lines.advance() && !lines.starts_with("$$$$") && is_counts_line(lines.line()))
        lines.reject_line("a molecule begins here, but no line of $$$$ has ended the last");
    }
  }
  return std::move(records).take();
}

std::vector<Coordinates> read_mol2(FixedWidthLines& lines, const Molecule& molecule) {
  ConformerList records(lines, molecule, "MOLECULE");
  bool is_in_atoms = false;
  bool is_open = false;
  const auto end_record = [&] {
    if (is_open && !records.has_atoms()) records.reject("it has no atoms");
    records.end_conformer();
  };
  for (; lines.has_line(); lines.advance()) {
    if (lines.starts_with("@<TRIPOS>")) {
      is_in_atoms = lines.starts_with("@<TRIPOS>ATOM");
      if (!lines.starts_with("@<TRIPOS>MOLECULE")) continue;
      end_record();
      is_open = true;
    } else if (is_in_atoms && !lines.starts_with("#")) {
      // The type names no element, since antechamber's "ca" is a carbon.
      const std::vector<std::string_view> words = words_of(lines.line());
      const Point position = position_in(lines, words, 2);
      if (words.size() < 6) lines.reject_line("the atom has no type, so the file is cut short");
      records.add_atom(words[1], "", position);
    }
  }
  end_record();
  return std::move(records).take();
}

}  // namespace yoke::solvate
