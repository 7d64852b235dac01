#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/lines.hpp"

namespace yoke::solvate {

/// Places in the section POINTERS.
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

/// The fields of a prmtop file, by `%FLAG`. All functions throw `BadInput`.
class PrmtopSections {
 public:
  /// Refuses the kinds of force field that it knows by their sections, and too many atoms, without reading on.
  explicit PrmtopSections(const std::string& path);

  /// Whether it is there, and not empty.
  bool has(const std::string& flag) const;
  std::size_t pointer(Pointer which) const;
  std::span<const double> numbers(const std::string& flag, std::size_t count) const;
  std::span<const std::string> words(const std::string& flag) const;
  std::span<const std::string> words(const std::string& flag, std::size_t count) const;

  /// Turns a number of the section into an index below `count`, if it is `first` plus so many `stride`s.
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
