#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/text_input.hpp"

namespace yoke::solvate {

/// The lines of a file of Fortran's fixed columns. Blank lines and trailing blanks are left out.
class FixedWidthLines {
 public:
  explicit FixedWidthLines(const std::string& path);

  /// Makes the next line the current one. False at the end.
  bool advance();
  bool has_line() const { return !line_.empty(); }
  const std::string& line() const { return line_; }
  /// Empty at the end.
  const std::string& next_line() const { return next_line_; }
  /// In any letter case. `keyword` is in capitals.
  bool starts_with(std::string_view keyword) const;

  /// Without its blanks, and empty beyond the line's end.
  std::string_view field(std::size_t first, std::size_t width) const;
  /// Numbers lie at the right of their columns, so one that ends early has been cut or shifted.
  double number(std::size_t first, std::size_t width) const;

  const std::string& origin() const { return input_.origin(); }
  std::uint64_t line_number() const { return line_number_; }

  // Both throw `BadInput`.
  [[noreturn]] void reject_line(std::string_view problem) const;
  [[noreturn]] void reject_file(std::string_view problem) const;

 private:
  files::TextInput input_;
  std::string line_;
  std::uint64_t line_number_ = 0;
  std::string next_line_;
};

std::string to_upper(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Finite, and with E or D before an exponent.
std::optional<double> fortran_number(std::string_view text);

}  // namespace yoke::solvate
