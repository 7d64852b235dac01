#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace yoke::align {

/// Every letter that a sequence may hold, in the order of `letter_index`.
inline constexpr std::string_view all_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
/// The IUPAC codes, X for a masked base, and I for inosine.
inline constexpr std::string_view nucleotide_letters = "ACGTURYSWKMBDHVNXI";
inline constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

constexpr char upper_case(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// Returns the index of a letter in `all_letters`, ignoring case. Any other character gives `all_letters.size()`.
constexpr std::size_t letter_index(char character) {
  const char letter = upper_case(character);
  if (letter >= 'A' && letter <= 'Z') return static_cast<std::size_t>(letter - 'A');
  return letter == '*' ? all_letters.size() - 1 : all_letters.size();
}

constexpr bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

/// Returns the set of bases that a nucleotide code allows, with one bit each for A, C, G and T, from the lowest. It is
/// empty for any other character.
inline unsigned bases_allowed(char letter) {
  static constexpr std::array sets = [] {
    constexpr std::string_view codes = "-ACMGRSVTWYHKDBN";  // in the order of their sets
    std::array<std::uint8_t, 256> table{};
    for (std::size_t character = 0; character < table.size(); ++character) {
      const char given = upper_case(static_cast<char>(character));
      const std::size_t set = codes.find(given == 'U' ? 'T' : given == 'X' || given == 'I' ? 'N' : given);
      table[character] = set == std::string_view::npos ? 0 : static_cast<std::uint8_t>(set);
    }
    return table;
  }();
  return sets[static_cast<unsigned char>(letter)];
}

/// Whether a nucleotide code allows every base, as N does.
inline bool is_unknown_base(char letter) { return bases_allowed(letter) == 0b1111; }

}  // namespace yoke::align
