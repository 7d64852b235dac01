#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/decoder.hpp"

namespace yoke::files {

/// Reads a file, and decompresses it if its first bytes are those of gzip, bzip2, xz or zstd.
class InputFile {
 public:
  /// The unit in which the file is read.
  using Block = std::array<char, std::size_t{128} * 1024>;

  /// `-` means standard input.
  explicit InputFile(const std::string& path);

  /// Returns the file's name, for messages.
  const std::string& origin() const { return origin_; }
  /// Returns the size on disk, or nothing for a pipe.
  std::optional<std::int64_t> size() const { return size_; }
  /// Returns how many of the bytes on disk have been consumed.
  std::int64_t offset() const { return bytes_fetched_ - std::ssize(unread_); }

  /// Reads into `bytes`, and returns the number of bytes read, which is 0 only at the end. Throws `IoError`, or a
  /// `BadInput` to which the caller should add the file's name.
  std::size_t read(std::span<char> bytes);

  bool is_compressed() const { return decoder_ != nullptr; }
  /// Moves to an offset in the file on disk. For compressed data the offset must be 0, and a pipe cannot move at all.
  void jump(std::int64_t offset);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail_to(std::string_view verb) const;
  /// Fills `bytes` from the file on disk, as far as it goes, and returns the number of bytes read.
  std::size_t fetch(std::span<char> bytes);
  /// Refills the input buffer if it is empty. Returns false at the end of the file.
  bool has_input();
  /// Fetches the first bytes of the file, and chooses the decoder by them.
  void detect_compression();

  std::string origin_;
  std::unique_ptr<std::FILE, Close> file_;
  std::int64_t start_ = 0;  // not 0 if part of standard input was read before this process started
  std::optional<std::int64_t> size_;
  std::unique_ptr<Block> input_ = std::make_unique_for_overwrite<Block>();
  std::span<char> unread_;
  std::int64_t bytes_fetched_ = 0;
  std::unique_ptr<Decoder> decoder_;  // null for a plain file
};

}  // namespace yoke::files
