#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/input_file.hpp"

namespace yoke::files {

/// Reads the lines of a plain or compressed file. LF, CRLF and CR each end a line. UTF-8 byte order marks are dropped
/// wherever they stand, since joining files leaves them inside.
///
/// A line is delivered in pieces, so even a very long one needs no extra memory. Reading throws `BadInput` if
/// compressed data is damaged or the text is UTF-16, and `IoError` if the OS reports an error.
class TextInput {
 public:
  /// `-` means standard input. A byte order mark before one of the characters in `record_marks` starts a new line: it
  /// shows where a file was appended to one that lacked its final newline.
  explicit TextInput(const std::string& path, std::string record_marks = "");

  /// Returns the file's name, for messages.
  const std::string& origin() const { return file_.origin(); }
  /// Returns the number of the line that was last begun, counting from 1.
  std::uint64_t line() const { return line_; }
  /// Returns how much of the file has been read, from 0 to 1, or nothing for a pipe.
  std::optional<double> fraction_read() const;

  bool at_end() { return unread_.empty() && !refill(); }

  /// Skips spaces, tabs and empty lines, and returns the next character without consuming it.
  std::optional<char> peek_past_blanks() {
    if (!unread_.empty() && unread_.front() > ' ') return unread_.front();
    return skip_blanks() ? std::optional(unread_.front()) : std::nullopt;
  }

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

  /// Consumes a line that the caller has found in `at_hand()`: its `length` bytes, and the newline after them.
  void skip_line(std::size_t length) {
    ++line_;
    unread_.remove_prefix(length + 1);
  }
  void skip_line() {
    read_line([](std::string_view /*piece*/) {});
  }

 private:
  bool refill();
  /// Returns false at the end of the file.
  bool skip_blanks();
  /// Fills the block with the held bytes and then from the file, and returns the number of bytes in it.
  std::size_t read_block();
  /// Removes byte order marks from the first `size` bytes of the block, and returns their new size.
  std::size_t drop_byte_order_marks(std::size_t size);
  /// Rewrites CRLF and CR as LF in the first `size` bytes of the block, and returns their new size.
  std::size_t unify_line_ends(std::size_t size);

  InputFile file_;
  std::string record_marks_;
  std::unique_ptr<InputFile::Block> block_ = std::make_unique_for_overwrite<InputFile::Block>();
  std::string held_;  // the end of the last block, if it may be a byte order mark
  std::size_t block_bytes_ = 0;
  std::string_view unread_;
  std::int64_t offset_before_block_ = 0;
  std::int64_t offset_after_block_ = 0;
  std::uint64_t line_ = 0;
  bool block_starts_line_ = true;
  bool after_carriage_return_ = false;
  bool ended_ = false;
};

inline bool is_blank(char character) { return character == ' ' || character == '\t'; }

/// Returns the start of `text` in quotes, for a message. Bytes outside printable ASCII appear as `\xNN`.
std::string excerpt(std::string_view text);

/// Throws `BadInput` with a message of the form "x.fa, line 3: ...".
[[noreturn]] void reject_line(std::string_view origin, std::uint64_t line, std::string_view problem);

}  // namespace yoke::files
