#pragma once

// Reads Fortran source, in fixed or free form, into statements and directives.

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::dvmh {

struct Location {
  /// Returns the location as `file:line`.
  std::string text() const { return (file ? *file : "") + ":" + std::to_string(line); }

  std::shared_ptr<const std::string> file;
  int line = 0;
};

/// The compiler refuses the program. The message starts with the file and the line.
struct CompileError : std::runtime_error {
  CompileError(const Location& where, const std::string& cause)
      : std::runtime_error(where.text() + ": error: " + cause) {}
};

/// One statement or directive, with its continuation lines joined and its comments removed.
struct SourceText {
  enum class Kind {
    statement,
    directive,  ///< The text after `!DVM$`.
    pragma,     ///< A whole line that starts with `!GCC$`.
  };

  /// Makes the text of a statement that the compiler writes.
  static SourceText generated(const Location& where, std::string_view text, Kind kind = Kind::statement);

  /// Returns the user's spelling of the characters [begin, end) of `squeezed`.
  std::string spelling(std::size_t begin, std::size_t end = std::string::npos) const;

  Kind kind = Kind::statement;
  Location where;
  int label = 0;
  std::string text;
  std::string squeezed;             ///< The text without blanks or capitals outside its strings.
  std::vector<unsigned> positions;  ///< Where each character of `squeezed` is in `text`.
};

struct SourceForm {
  bool is_fixed = false;
  std::size_t fixed_columns = 72;
};

struct FileContents {
  std::string path;
  std::string text;
};

/// Returns the file that an INCLUDE line names, or nothing if there is none.
using FindFile = std::function<std::optional<FileContents>(const std::string& name)>;

inline constexpr std::size_t max_source_bytes = std::size_t{32} << 20;
inline constexpr unsigned max_include_depth = 32;

/// Splits a file into statements and directives, and replaces its INCLUDE lines. It follows a preprocessor's line
/// markers. An INCLUDE line whose file is not found stays, since gfortran has some of its own.
std::vector<SourceText> read_source(const FileContents& file, const SourceForm& form, const FindFile& find_include);

}  // namespace yoke::dvmh
