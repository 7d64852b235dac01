#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/input_file.hpp"

namespace yoke::files {

/// Reads a binary file, plain or compressed. `-` means standard input. Calls throw `IoError`, or `BadInput` if
/// compressed data is damaged.
class ByteInput {
 public:
  explicit ByteInput(const std::string& path) : file_(path) {}

  /// Returns the file's name, for messages.
  const std::string& origin() const { return file_.origin(); }
  /// Returns the current position in the decompressed data.
  std::uint64_t offset() const { return offset_; }

  /// Whether the file's size proves that `bytes` more bytes follow. It never does for compressed data or a pipe.
  bool surely_has(std::uint64_t bytes) const {
    return !file_.is_compressed() && offset_ + bytes <= static_cast<std::uint64_t>(file_.size().value_or(0));
  }

  /// Fills `bytes` as far as the file allows, and returns the number of bytes read.
  std::size_t read_some(std::span<char> bytes);
  /// Fills all of `bytes`. Throws `BadInput` if the file ends first.
  void read(std::span<char> bytes);
  /// Moves to a position in the decompressed data. Throws `BadInput` if a pipe would have to go backwards.
  void seek(std::uint64_t offset);

 private:
  InputFile file_;
  std::uint64_t offset_ = 0;
};

}  // namespace yoke::files
