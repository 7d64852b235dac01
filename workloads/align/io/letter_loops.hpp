#pragma once

// The SIMD loops that every letter of an input passes through.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace yoke::align {

/// A value for each character. The loops accept any character, but are fast only for letters.
using LetterTable = std::array<std::uint8_t, 256>;

/// Writes the value of each letter to `values`, which must not overlap `letters`.
void map_letters(const LetterTable& table, std::string_view letters, std::uint8_t* values);
/// Does the same, with the value of the last letter first.
void map_letters_reversed(const LetterTable& table, std::string_view letters, std::uint8_t* values);
/// Returns the highest value of any of the letters, or 0 if there are none.
std::uint8_t highest_value(const LetterTable& table, std::string_view letters);

/// Returns the length of the run of letters and `*` with which `text` begins.
std::size_t count_leading_letters(std::string_view text);

}  // namespace yoke::align
