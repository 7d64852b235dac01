#pragma once

#include <array>
#include <string>
#include <string_view>

#include "scoring/letters.hpp"

namespace yoke::align {

/// A substitution matrix as written in its file, with scores only for the letters that the file lists.
struct MatrixTable {
  std::string letters;  ///< Upper case, in the order of the columns.
  std::array<std::array<double, all_letters.size()>, all_letters.size()> scores{};  ///< By `letter_index`.
  int scale = 1;  ///< The smallest at which all scores are whole numbers.

  double score(char row, char column) const { return scores.at(letter_index(row)).at(letter_index(column)); }
};

/// Parses NCBI's matrix format: a line of letters, and then a row of scores for each letter. Throws `BadInput` with
/// `origin` and the line number if the text is malformed.
MatrixTable parse_matrix(std::string_view origin, std::string_view text);

/// Returns the text of a plain or compressed file. Throws `BadInput` if it is too large to be a matrix.
std::string read_matrix_text(const std::string& path);

/// Returns the text of all files in `matrices/`, which the build embeds. A line `>NAME` precedes each matrix.
std::string_view built_in_matrix_text();

}  // namespace yoke::align
