#pragma once

#include <zlib.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace yoke::text {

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

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  bool has_input();
  std::size_t unzip(std::span<char> bytes);

  std::string origin_;
  std::unique_ptr<std::FILE, Close> file_;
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

}  // namespace yoke::text
