#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/unzipped_file.hpp"

namespace yoke::files {

/// Reads the lines of a plain or gzip file. It skips a leading byte order mark. LF, CRLF and CR each end a line.
///
/// A line is delivered in pieces, so even a very long one needs no extra memory. Reading throws `BadInput` if gzip data
/// is damaged, and `IoError` if the OS reports an error.
class TextInput {
 public:
  /// `-` means standard input.
  explicit TextInput(const std::string& path);

  /// Returns the file's name, for messages.
  const std::string& origin() const { return file_.origin(); }
  /// Returns the number of the line that was last begun, counting from 1.
  std::uint64_t line() const { return line_; }
  /// Returns how much of the file has been read, from 0 to 1, or nothing for a pipe.
  std::optional<double> fraction_read() const;

  bool at_end() { return unread_.empty() && !refill(); }

  /// Skips spaces, tabs and empty lines, and returns the next character without consuming it.
  std::optional<char> peek_past_blanks();

  /// Returns the part of the next line that is already buffered, for messages.
  std::string_view line_ahead() const { return unread_.substr(0, unread_.find('\n')); }

  /// Returns the buffered text, for readers that do not work line by line. It is empty only at the end of the file, and
  /// stays valid until all of it has been consumed.
  std::string_view at_hand() { return at_end() ? std::string_view() : unread_; }
  /// Consumes the first `count` bytes of `at_hand()`.
  void skip(std::size_t count);

  /// Passes the rest of the line to `take` in pieces, without the line end. A piece is valid only during that call.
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
  /// Rewrites CRLF and CR as LF in the first `size` bytes of the block, and returns their new size.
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

/// Returns the start of `text` in quotes, for a message. Bytes outside printable ASCII appear as `\xNN`.
std::string excerpt(std::string_view text);

/// Throws `BadInput` with a message of the form "x.fa, line 3: ...".
[[noreturn]] void reject_line(std::string_view origin, std::uint64_t line, std::string_view problem);

}  // namespace yoke::files
