#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/text_input.hpp"

namespace yoke::solvate {

/// Reads the lines of a file with Fortran's fixed-width columns. It skips blank lines and strips trailing blanks.
class FixedWidthLines {
 public:
  explicit FixedWidthLines(const std::string& path);

  /// Moves to the next line. Returns false at the end of the file.
  bool advance();
  bool has_line() const { return !line_.empty(); }
  const std::string& line() const { return line_; }
  /// Returns the line `count` lines after the current one, which is empty at the end of the file.
  std::string_view ahead(std::size_t count);
  /// Tests the start of the line, ignoring its case. `keyword` must be in upper case.
  bool starts_with(std::string_view keyword) const;

  /// Returns the trimmed text of `width` columns from `first`. It is empty beyond the end of the line.
  std::string_view field(std::size_t first, std::size_t width) const;
  /// Parses the number in those columns. It must be right-aligned; one that ends early has been cut or shifted.
  double number(std::size_t first, std::size_t width) const;

  const std::string& origin() const { return input_.origin(); }
  std::uint64_t line_number() const { return line_number_; }

  // These throw `BadInput`. The message names the file, and for `reject_line` also the current line.
  [[noreturn]] void reject_line(std::string_view problem) const;
  [[noreturn]] void reject_file(std::string_view problem) const;

 private:
  struct Line {
    std::string text;
    std::uint64_t number = 0;
  };

  Line read_line();

  files::TextInput input_;
  std::string line_;
  std::uint64_t line_number_ = 0;
  std::deque<Line> ahead_;
};

std::string to_upper(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Splits text at blanks and tabs.
std::vector<std::string_view> words_of(std::string_view text);
/// Parses a finite number whose exponent, if any, begins with E or D. Returns nothing for any other text.
std::optional<double> fortran_number(std::string_view text);

}  // namespace yoke::solvate
