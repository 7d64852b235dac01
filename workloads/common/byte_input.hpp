#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/unzipped_file.hpp"

namespace yoke::files {

/// A binary file, plain or gzip. `-` is standard input. Calls throw `IoError`, and `BadInput` at damaged gzip data.
class ByteInput {
 public:
  explicit ByteInput(const std::string& path) : file_(path) {}

  const std::string& origin() const { return file_.origin(); }
  std::uint64_t offset() const { return offset_; }

  /// Whether its size shows that so many more bytes will come.
  bool surely_has(std::uint64_t bytes) const {
    return !file_.is_gzip() && offset_ + bytes <= static_cast<std::uint64_t>(file_.size().value_or(0));
  }

  /// Fills as much of `bytes` as the file has, and returns how much that is.
  std::size_t read_some(std::span<char> bytes);
  /// Throws `BadInput` if the file ends first.
  void read(std::span<char> bytes);
  /// A pipe can only go forward.
  void seek(std::uint64_t offset);

 private:
  UnzippedFile file_;
  std::uint64_t offset_ = 0;
};

}  // namespace yoke::files
