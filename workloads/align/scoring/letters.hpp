#pragma once

#include <cstddef>
#include <string_view>

namespace yoke::align {

/// Every letter that a sequence may hold, in the order of `letter_index`.
inline constexpr std::string_view all_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
/// The IUPAC codes, and X for a masked base.
inline constexpr std::string_view nucleotide_letters = "ACGTURYSWKMBDHVNX";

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

}  // namespace yoke::align
