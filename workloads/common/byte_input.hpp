#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/unzipped_file.hpp"

namespace yoke::files {

/// Reads a binary file, plain or gzip. `-` means standard input. Calls throw `IoError`, or `BadInput` if gzip data is
/// damaged.
class ByteInput {
 public:
  explicit ByteInput(const std::string& path) : file_(path) {}

  /// Returns the file's name, for messages.
  const std::string& origin() const { return file_.origin(); }
  /// Returns the current position in the decompressed data.
  std::uint64_t offset() const { return offset_; }

  /// Whether the file's size proves that `bytes` more bytes follow. For gzip data or a pipe, the size proves nothing.
  bool surely_has(std::uint64_t bytes) const {
    return !file_.is_gzip() && offset_ + bytes <= static_cast<std::uint64_t>(file_.size().value_or(0));
  }

  /// Fills `bytes` as far as the file allows, and returns the number of bytes read.
  std::size_t read_some(std::span<char> bytes);
  /// Fills all of `bytes`. Throws `BadInput` if the file ends first.
  void read(std::span<char> bytes);
  /// Moves to a position in the decompressed data. Throws `BadInput` if a pipe would have to go backwards.
  void seek(std::uint64_t offset);

 private:
  UnzippedFile file_;
  std::uint64_t offset_ = 0;
};

}  // namespace yoke::files
