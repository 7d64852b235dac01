#pragma once

#include <string>
#include <vector>

#include "frontend/statement.hpp"

namespace yoke::dvmh {

/// Generated Fortran, in which every line knows the user's line that it stands for.
class Listing {
 public:
  /// Sets the location of the lines that follow.
  void at(const Location& where) { where_ = where; }

  void line(std::string text, int label = 0) { lines_.push_back({where_, std::move(text), label, depth_}); }
  void lines(const std::vector<std::string>& texts);
  /// These three add a line that starts, divides or ends something, and indent accordingly.
  void open(std::string text, int label = 0);
  void branch(std::string text, int label = 0);
  void close(std::string text, int label = 0);
  /// Adds a statement that only carries the label, unless that is 0.
  void keep_label(int label);

  /// Adds one of the user's statements as `text`. A directive becomes a plain comment.
  void statement(const Statement& statement, std::string text, int label);
  void statement(const Statement& statement) {
    this->statement(statement, statement.source.text, statement.source.label);
  }
  void append(const Listing& other);

  /// Returns the source, whose lines may have any length. Line markers have gfortran report the user's lines.
  std::string text(bool is_fixed_form, bool has_line_markers) const;

 private:
  struct Line {
    Location where;
    std::string text;
    int label;
    int depth;
  };

  std::vector<Line> lines_;
  Location where_;
  int depth_ = 0;
};

/// Returns a Fortran string with this text.
std::string quoted(std::string_view text);
/// Returns an array constructor of 64-bit integers.
std::string integer_list(const std::vector<std::string>& items);
/// Returns the two arguments by which the run-time library receives an array: itself, and its lower bounds.
std::string with_lower_bounds(const std::string& array);
/// Returns the name itself if Fortran allows its length, and otherwise a shorter one that is as unique.
std::string shortened(std::string name);

}  // namespace yoke::dvmh
