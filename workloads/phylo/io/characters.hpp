#pragma once

// Character classes and small string functions for the readers. Unlike <cctype>, they ignore the locale.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/text_input.hpp"

namespace yoke::phylo::io {

constexpr bool is_space(char character) { return character == ' ' || (character >= '\t' && character <= '\r'); }
constexpr bool is_line_end(char character) { return character == '\n' || character == '\r'; }
constexpr bool is_digit(char character) { return character >= '0' && character <= '9'; }
/// True for printable ASCII other than a space.
constexpr bool is_graphic(char character) { return character > ' ' && character <= '~'; }
/// True for printable ASCII other than a space, and for any byte of a multi-byte UTF-8 character.
constexpr bool is_visible(char character) { return is_graphic(character) || (character & 0x80) != 0; }
constexpr bool is_binary(char character) { return !is_visible(character) && !is_space(character); }

constexpr char to_upper(char character) {
  return character >= 'a' && character <= 'z' ? static_cast<char>(character - 'a' + 'A') : character;
}

inline std::string in_upper_case(std::string word) {
  std::ranges::transform(word, word.begin(), to_upper);
  return word;
}

inline std::string_view trimmed(std::string_view line) {
  while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
  while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
  return line;
}

/// Removes the first word from `line` and returns it. The result is empty if there is no word.
inline std::string_view take_word(std::string_view& line) {
  const auto* begin = std::ranges::find_if_not(line, is_space);
  const auto* end = std::find_if(begin, line.end(), is_space);
  line = {end, line.end()};
  return {begin, end};
}

/// Throws `BadInput` if `piece` holds a control character other than white space. The message names the line.
inline void check_is_text(std::string_view piece, std::string_view origin, std::uint64_t line) {
  const auto* bad = std::ranges::find_if(piece, is_binary);
  if (bad == piece.end()) return;
  files::reject_line(origin, line,
                     "the byte " + files::excerpt({bad, 1}) +
                         " is not text; remove it, or unpack a zip file and save its text as UTF-8");
}

}  // namespace yoke::phylo::io
