#pragma once

#include <array>
#include <string>
#include <string_view>

#include "scoring/letters.hpp"

namespace yoke::align {

/// A matrix as its text gives it.
struct MatrixTable {
  std::string letters;  ///< Upper case, in the order of the columns.
  std::array<std::array<int, all_letters.size()>, all_letters.size()> scores{};  ///< By `letter_index`.

  int score(char row, char column) const { return scores.at(letter_index(row)).at(letter_index(column)); }
};

/// Parses NCBI's layout: a line of letters, then a row for each. Throws `BadInput`, naming `origin` and the line.
MatrixTable parse_matrix(std::string_view origin, std::string_view text);

/// The text of a plain or gzip file. Throws `BadInput` if it is too large to be a matrix.
std::string read_matrix_text(const std::string& path);

/// Every file of `matrices/`, embedded by the build. A line `>NAME` precedes each matrix.
std::string_view built_in_matrix_text();

}  // namespace yoke::align
