#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/unzipped_file.hpp"

namespace yoke::files {

/// The lines of a plain or gzip file, without a leading byte order mark. LF, CRLF and CR each end a line.
///
/// A line arrives in pieces, so that one of any length costs no memory here. Reading throws `BadInput` at damaged gzip
/// data and `IoError` if the system fails.
class TextInput {
 public:
  /// `-` is standard input.
  explicit TextInput(const std::string& path);

  const std::string& origin() const { return file_.origin(); }
  /// The number of the line that was last begun, from 1.
  std::uint64_t line() const { return line_; }
  std::optional<double> fraction_read() const;

  bool at_end() { return unread_.empty() && !refill(); }

  /// Skips spaces, tabs and empty lines, and returns the next character without taking it.
  std::optional<char> peek_past_blanks();

  /// As much of the coming line as is at hand, for messages.
  std::string_view line_ahead() const { return unread_.substr(0, unread_.find('\n')); }

  /// For readers that ignore lines: the text at hand, which is empty only at the end. Valid until it is all taken.
  std::string_view at_hand() { return at_end() ? std::string_view() : unread_; }
  /// Takes the first `count` bytes of `at_hand()`.
  void skip(std::size_t count);

  /// Passes the rest of the line, without its end, to `take` in pieces. A piece is valid during that call only.
  template <typename Take>
  void read_line(Take take) {
    ++line_;
    while (!at_end()) {
      const std::size_t end = unread_.find('\n');
      take(unread_.substr(0, end));
      if (end != std::string_view::npos) {
        unread_.remove_prefix(end + 1);
        return;
      }
      unread_ = {};
    }
  }

  void skip_line() {
    read_line([](std::string_view /*piece*/) {});
  }

 private:
  bool refill();
  std::size_t read_block();
  std::size_t unify_line_ends(std::size_t size);

  UnzippedFile file_;
  std::vector<char> block_;
  std::size_t block_bytes_ = 0;
  std::string_view unread_;
  std::int64_t offset_before_block_ = 0;
  std::int64_t offset_after_block_ = 0;
  std::uint64_t line_ = 0;
  bool after_carriage_return_ = false;
  bool ended_ = false;
};

inline bool is_blank(char character) { return character == ' ' || character == '\t'; }

/// The start of `text` in quotes, fit for a message: bytes outside printable ASCII appear as `\xNN`.
std::string excerpt(std::string_view text);

/// Throws `BadInput`, as in "x.fa, line 3: ...".
[[noreturn]] void reject_line(std::string_view origin, std::uint64_t line, std::string_view problem);

}  // namespace yoke::files
