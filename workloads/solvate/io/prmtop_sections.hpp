#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/lines.hpp"

namespace yoke::solvate {

/// The indices of the counts in the POINTERS section.
enum class Pointer : std::uint8_t {
  atoms = 0,
  types = 1,
  bonds_with_hydrogen = 2,
  angles_with_hydrogen = 4,
  torsions_with_hydrogen = 6,
  exclusions = 10,
  other_bonds = 12,
  other_angles = 13,
  other_torsions = 14,
  bond_types = 15,
  angle_types = 16,
  torsion_types = 17,
  extra_points = 30,
};

/// The raw fields of a prmtop file, by the `%FLAG` of their section. All functions throw `BadInput` for a bad file.
class PrmtopSections {
 public:
  /// Reads the file. It throws as soon as it meets a section of an unsupported force field, or too many atoms.
  explicit PrmtopSections(const std::string& path);

  /// Returns whether the section exists and is not empty.
  bool has(const std::string& flag) const;
  std::size_t pointer(Pointer which) const;
  // Where these take a `count`, the section must have exactly that many fields.
  std::span<const double> numbers(const std::string& flag, std::size_t count) const;
  std::span<const std::string> words(const std::string& flag) const;
  std::span<const std::string> words(const std::string& flag, std::size_t count) const;

  /// Converts a number from the section `flag` to the index (number - first) / stride, which must be a whole number
  /// below `count`.
  std::uint32_t index(const std::string& flag, double number, std::size_t count, int first = 1, int stride = 1) const;

  [[noreturn]] void reject(std::string_view problem) const { lines_.reject_file(problem); }

 private:
  struct Section {
    std::vector<double> numbers;
    std::vector<std::string> words;
  };

  void read_section();
  void read_fields(Section& section);
  void check_size() const;
  const Section& section(const std::string& flag) const;
  void check_count(const std::string& flag, std::size_t found, std::size_t count) const;

  FixedWidthLines lines_;
  std::map<std::string, Section> sections_;
  std::string last_flag_;
};

}  // namespace yoke::solvate
