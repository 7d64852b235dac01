#pragma once

#include <string>
#include <vector>

#include "io/lines.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// Collects the conformers of a file, one atom at a time, and checks each against the molecule.
class ConformerList {
 public:
  /// `unit` is what the format calls a conformer, such as "MODEL". Messages use it.
  ConformerList(const FixedWidthLines& lines, const Molecule& molecule, std::string_view unit);

  /// The name or the element may be empty, if the file does not give it.
  void add_atom(std::string_view name, std::string_view element, const Point& position);
  bool has_atoms() const { return !atoms_.empty(); }
  /// Checks and keeps the atoms that were added since the last call, if there are any.
  void end_conformer();
  std::vector<Coordinates> take() && { return std::move(conformers_); }

  /// Throws `BadInput`, and names the conformer that is being read.
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  void check_order(const std::vector<std::string>& expected, std::string_view source) const;
  void check_elements() const;
  std::string where() const;

  const FixedWidthLines& lines_;
  const Molecule& molecule_;
  std::string_view unit_;
  std::vector<std::string> topology_names_;
  std::vector<std::string> first_names_;
  std::vector<Coordinates> conformers_;
  // The conformer that is being read.
  Coordinates atoms_;
  std::vector<std::string> names_;
  std::vector<std::string> elements_;
};

// These throw `BadInput` if their check fails.

void check_atom_count(const FixedWidthLines& lines, std::size_t atoms, const Molecule& molecule);
/// `slack` is by how much a bond may be too long.
void check_read(std::string_view where, const Molecule& molecule, const Coordinates& coordinates, double slack);

}  // namespace yoke::solvate
