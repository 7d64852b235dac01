#pragma once

#include <zlib.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::files {

/// Reads a file, and decompresses it if it is gzip data.
///
/// It does not use zlib's `gzread`, which ignores a damaged later member and a BGZF file that is truncated between two
/// blocks. Either would silently lose records.
class UnzippedFile {
 public:
  /// `-` means standard input.
  explicit UnzippedFile(const std::string& path);
  UnzippedFile(const UnzippedFile&) = delete;
  UnzippedFile& operator=(const UnzippedFile&) = delete;
  ~UnzippedFile() { inflateEnd(&stream_); }

  /// Returns the file's name, for messages.
  const std::string& origin() const { return origin_; }
  /// Returns the size on disk, or nothing for a pipe.
  std::optional<std::int64_t> size() const { return size_; }
  /// Returns how many of the bytes on disk have been consumed.
  std::int64_t offset() const { return bytes_fetched_ - stream_.avail_in; }

  /// Reads into `bytes`, and returns the number of bytes read, which is 0 only at the end. Throws `IoError`, or a
  /// `BadInput` to which the caller should add the file's name.
  std::size_t read(std::span<char> bytes);

  bool is_gzip() const { return is_gzip_; }
  /// Moves to an offset in the file on disk. For gzip data the offset must be 0, and a pipe cannot move at all.
  void jump(std::int64_t offset);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail_to(std::string_view verb) const;
  /// Refills the input buffer if it is empty. Returns false at the end of the file.
  bool has_input();
  std::size_t unzip(std::span<char> bytes);

  std::string origin_;
  std::unique_ptr<std::FILE, Close> file_;
  std::int64_t start_ = 0;  // not 0 if part of standard input was read before this process started
  std::optional<std::int64_t> size_;
  std::vector<Bytef> input_;
  std::int64_t bytes_fetched_ = 0;
  bool is_gzip_ = false;
  z_stream stream_{};
  // These describe the current gzip member. BGZF marks its members with "BC" in the header's extra field.
  gz_header header_{};
  std::array<Bytef, 2> extra_field_{};
  bool in_member_ = false;
};

}  // namespace yoke::files
