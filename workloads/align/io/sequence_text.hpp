#pragma once

// Tests on characters, and ways to split text, that the readers of sequence files share.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/text_input.hpp"

namespace yoke::align::sequence_text {

inline bool is_upper(char character) { return static_cast<unsigned char>(character - 'A') < 26; }
inline bool is_lower(char character) { return static_cast<unsigned char>(character - 'a') < 26; }
inline bool is_digit(char character) { return static_cast<unsigned char>(character - '0') < 10; }
inline bool is_letter(char character) { return is_lower(static_cast<char>(character | 0x20)); }
inline bool is_letter_or_stop(char character) { return is_letter(character) || character == '*'; }
/// Whether `character` can only be a gap. A `.` may also be a stop.
inline bool is_gap(char character) { return character == '-' || character == '~'; }
/// Whether `character` fills a column of an aligned sequence.
inline bool is_column(char character) { return is_letter_or_stop(character) || is_gap(character) || character == '.'; }

/// Whether every character of `text` is allowed. Unlike `std::all_of` it has no early exit, so it is vectorised.
template <bool (*Allowed)(char)>
bool holds_only(std::string_view text) {
  std::uint8_t refused = 0;
  for (const char character : text) refused |= static_cast<std::uint8_t>(!Allowed(character));
  return refused == 0;
}

inline bool is_number(std::string_view word) { return !word.empty() && holds_only<is_digit>(word); }

inline bool has_both_cases(std::string_view text) {
  return std::ranges::any_of(text, is_upper) && std::ranges::any_of(text, is_lower);
}

inline std::size_t count_any_of(std::string_view text, std::string_view wanted) {
  return std::ranges::count_if(text, [&](char character) { return wanted.find(character) != std::string_view::npos; });
}

/// Whether `letters` are nucleotides beyond reasonable doubt: IUPAC codes only, and three quarters unambiguous or N.
inline bool surely_nucleotides(std::string_view letters) {
  const std::size_t bases = count_any_of(letters, "ACGTUNacgtun");
  return 4 * bases >= 3 * letters.size() && bases + count_any_of(letters, "RYSWKMBDHVXryswkmbdhvx") == letters.size();
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && files::is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && files::is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word from `text` and returns it. The result is empty if there is no word.
inline std::string_view take_word(std::string_view& text) {
  const auto* begin = std::ranges::find_if_not(text, files::is_blank);
  const auto* end = std::find_if(begin, text.end(), files::is_blank);
  text = {end, text.end()};
  return {begin, end};
}

/// Removes the first line from `text` and returns it without its newline.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// Reads the rest of a line into `line`, and keeps at most `max_bytes` of it.
inline void read_line_start(files::TextInput& input, std::string& line, std::size_t max_bytes) {
  line.clear();
  input.read_line([&](std::string_view piece) { line += piece.substr(0, max_bytes - line.size()); });
}

/// Skips blanks, empty lines and `;` comment lines, and returns the next character without consuming it.
inline std::optional<char> peek_past_comments(files::TextInput& input) {
  for (;; input.skip_line()) {
    const std::optional<char> next = input.peek_past_blanks();
    if (next != ';') return next;
  }
}

/// Throws `BadInput` about the line that was last read.
[[noreturn]] inline void reject(const files::TextInput& input, std::string_view problem) {
  files::reject_line(input.origin(), input.line(), problem);
}

}  // namespace yoke::align::sequence_text
