#pragma once

// Appends values to a line of text. Every hit passes through these, and they are several times faster than a format
// string.

#include <array>
#include <charconv>
#include <concepts>
#include <limits>
#include <string>
#include <string_view>

#include "yoke/align/alignment.hpp"

namespace yoke::align {

/// A real number, and how to round it. These are printf's `%.Nf` and `%.Ng`.
struct Rounded {
  static Rounded to_decimals(double value, int decimals) { return {value, std::chars_format::fixed, decimals}; }
  static Rounded to_digits(double value, int digits) { return {value, std::chars_format::general, digits}; }

  double value;
  std::chars_format format;
  int precision;
};

inline void append_field(std::string& text, std::string_view field) { text += field; }
inline void append_field(std::string& text, Strand strand) { text += static_cast<char>(strand); }

inline void append_field(std::string& text, std::integral auto number) {
  std::array<char, 20> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
}

inline void append_field(std::string& text, Rounded number) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 20> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number.value, number.format, number.precision).ptr;
  text.append(digits.data(), end - digits.data());
}

/// Appends `*` for an empty CIGAR.
void append_field(std::string& text, const Cigar& cigar);

/// Puts a tab after each field.
void append_fields(std::string& text, const auto&... fields) { ((append_field(text, fields), text += '\t'), ...); }

}  // namespace yoke::align
