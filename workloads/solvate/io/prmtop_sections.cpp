#include "io/prmtop_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/numbers.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {
namespace {

/// The longest possible section has one entry for each pair of atom types, with a different type for each atom.
constexpr std::size_t max_fields = max_solute_atoms * max_solute_atoms;

/// The prefixes of the sections that mark an unsupported force field, each with its description for the message.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> unsupported_flags{{
    {"CTITLE", "is a CHAMBER file, with CHARMM's force field"},
    {"CHARMM_", "is a CHAMBER file, with CHARMM's force field"},
    {"CMAP_", "has CMAP terms"},
    {"AMOEBA_", "has the AMOEBA force field"},
    {"LENNARD_JONES_CCOEF", "has 12-6-4 Lennard-Jones terms"},
    {"LENNARD_JONES_14_", "has Lennard-Jones terms of their own for 1-4 pairs"},
}};

bool is_needed(std::string_view flag) {
  constexpr std::array<std::string_view, 17> starts{
      "POINTERS",        "ATOM_NAME",  "CHARGE",         "ATOMIC_NUMBER",  "MASS",  "ATOM_TYPE_INDEX",
      "NUMBER_EXCLUDED", "NONBONDED_", "RESIDUE_LABEL",  "BOND",           "ANGLE", "DIHEDRAL",
      "SCEE_",           "SCNB_",      "LENNARD_JONES_", "EXCLUDED_ATOMS", "IPOL"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return flag.starts_with(start); }) &&
         flag.size() < 32;
}

struct FieldFormat {
  bool is_text;
  std::size_t width;
};

/// Parses the current line as a format, such as `%FORMAT(5E16.8)`.
FieldFormat format_on(const FixedWidthLines& lines) {
  const std::string format = to_upper(lines.field(std::string_view("%FORMAT").size(), std::string::npos));
  const std::size_t letter = format.find_first_of("AIEFD");
  std::string_view after_letter = letter == std::string::npos ? "" : std::string_view(format).substr(letter + 1);
  const std::size_t width = take_number<std::size_t>(after_letter).value_or(0);
  if (!lines.starts_with("%FORMAT") || width == 0 || width > 100) {
    lines.reject_line(fmt::format("{} should be a format, such as %FORMAT(5E16.8); is the file cut short?",
                                  files::excerpt(lines.line())));
  }
  return {format[letter] == 'A', width};
}

}  // namespace

PrmtopSections::PrmtopSections(const std::string& path) : lines_(path) {
  if (!lines_.starts_with("%")) reject("is not an AMBER prmtop file: it does not begin with %VERSION or %FLAG");
  while (lines_.has_line()) {
    lines_.starts_with("%FLAG") ? read_section() : static_cast<void>(lines_.advance());
  }
}

void PrmtopSections::read_section() {
  constexpr std::size_t max_sections = 100;
  const std::string flag = to_upper(lines_.field(std::string_view("%FLAG").size(), std::string::npos));
  for (const auto& [start, kind] : unsupported_flags) {
    if (flag.starts_with(start)) reject(fmt::format("{} (section {}), which yoke lacks", kind, files::excerpt(flag)));
  }
  last_flag_ = flag;
  if (sections_.contains(flag)) lines_.reject_line(fmt::format("the section {} comes twice", files::excerpt(flag)));
  if (sections_.size() == max_sections) lines_.reject_line(fmt::format("there are over {} sections", max_sections));
  while (lines_.advance() && lines_.starts_with("%COMMENT")) {
  }
  if (!is_needed(flag) || !lines_.has_line()) return;
  read_fields(sections_[flag]);
  if (flag == "POINTERS") check_size();
}

void PrmtopSections::read_fields(Section& section) {
  const auto [is_text, width] = format_on(lines_);
  while (lines_.advance() && !lines_.starts_with("%FLAG")) {
    if (lines_.starts_with("%COMMENT")) continue;
    if (lines_.starts_with("%"))
      lines_.reject_line("a line that begins with % stands among the data; is the file cut short?");
    for (std::size_t first = 0; first < lines_.line().size(); first += width) {
      if (is_text) {
        section.words.emplace_back(lines_.field(first, width));
      } else {
        section.numbers.push_back(lines_.number(first, width));
      }
    }
    if (section.words.size() + section.numbers.size() > max_fields) {
      lines_.reject_line(fmt::format("the section has over {} entries", max_fields));
    }
  }
}

void PrmtopSections::check_size() const {
  if (pointer(Pointer::atoms) <= max_solute_atoms) return;
  reject(fmt::format("has {} atoms; the limit is {}. It should hold the solute alone, without water",
                     pointer(Pointer::atoms), max_solute_atoms));
}

const PrmtopSections::Section& PrmtopSections::section(const std::string& flag) const {
  const auto found = sections_.find(flag);
  if (found != sections_.end()) return found->second;
  reject(fmt::format("has no section {}; it ends at line {}, so it may be cut short", flag, lines_.line_number()));
}

void PrmtopSections::check_count(const std::string& flag, std::size_t found, std::size_t count) const {
  if (found == count) return;
  reject(fmt::format("has {} entries in section {}, but POINTERS calls for {}{}", found, flag, count,
                     flag == last_flag_ && found < count ? "; the file is cut short" : ""));
}

bool PrmtopSections::has(const std::string& flag) const {
  return sections_.contains(flag) && !(section(flag).numbers.empty() && section(flag).words.empty());
}

std::size_t PrmtopSections::pointer(Pointer which) const {
  const std::vector<double>& pointers = section("POINTERS").numbers;
  const auto position = static_cast<std::size_t>(which);
  if (position < pointers.size()) return index("POINTERS", pointers[position], 100'000'000, 0);
  if (which == Pointer::extra_points) return 0;  // older files have no such entry
  reject(fmt::format("has only {} entries in section POINTERS; it may be cut short", pointers.size()));
}

std::span<const double> PrmtopSections::numbers(const std::string& flag, std::size_t count) const {
  if (count == 0 && !has(flag)) return {};
  check_count(flag, section(flag).numbers.size(), count);
  return section(flag).numbers;
}

std::span<const std::string> PrmtopSections::words(const std::string& flag) const { return section(flag).words; }

std::span<const std::string> PrmtopSections::words(const std::string& flag, std::size_t count) const {
  check_count(flag, words(flag).size(), count);
  return words(flag);
}

std::uint32_t PrmtopSections::index(const std::string& flag, double number, std::size_t count, int first,
                                    int stride) const {
  const double position = (number - first) / stride;
  if (position >= 0 && position < static_cast<double>(count) && position == std::floor(position)) {
    return static_cast<std::uint32_t>(position);
  }
  reject(fmt::format("has the entry {} in section {}, which is out of range", number, flag));
}

}  // namespace yoke::solvate
