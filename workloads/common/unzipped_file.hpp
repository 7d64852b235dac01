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

/// The bytes of a plain or gzip file. zlib's own `gzread` would pass over a damaged later member, and over a BGZF file
/// that is cut between two blocks; either loses records without a word.
class UnzippedFile {
 public:
  /// `-` is standard input.
  explicit UnzippedFile(const std::string& path);
  UnzippedFile(const UnzippedFile&) = delete;
  UnzippedFile& operator=(const UnzippedFile&) = delete;
  ~UnzippedFile() { inflateEnd(&stream_); }

  const std::string& origin() const { return origin_; }
  /// As stored; empty for a pipe.
  std::optional<std::int64_t> size() const { return size_; }
  std::int64_t offset() const { return fetched_ - stream_.avail_in; }

  /// Returns how many bytes it has filled, which is 0 only at the end. Throws `IoError`, or `BadInput` without a name.
  std::size_t read(std::span<char> bytes);

  bool is_gzip() const { return is_gzip_; }
  /// To an offset as stored, which for gzip must be 0. Not for a pipe.
  void jump(std::int64_t offset);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail_to(std::string_view verb) const;
  bool has_input();
  std::size_t unzip(std::span<char> bytes);

  std::string origin_;
  std::unique_ptr<std::FILE, Close> file_;
  std::int64_t start_ = 0;  // part of standard input may have been read
  std::optional<std::int64_t> size_;
  std::vector<Bytef> input_;
  std::int64_t fetched_ = 0;
  bool is_gzip_ = false;
  z_stream stream_{};
  // Of the latest member.
  gz_header header_{};
  std::array<Bytef, 2> extra_field_{};
  bool is_open_ = false;
};

}  // namespace yoke::files
