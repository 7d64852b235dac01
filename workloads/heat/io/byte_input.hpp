#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace yoke::heat {

/// The bytes of a plain or gzip file. `-` is standard input. Calls throw `IoError`, and `BadInput` at damaged gzip
/// data.
class ByteInput {
 public:
  explicit ByteInput(const std::string& path);

  const std::string& origin() const { return origin_; }
  std::uint64_t offset() const { return offset_; }

  /// Fills as much of `bytes` as the file has, and returns how much that is.
  std::size_t read_some(std::span<char> bytes);
  /// Throws `BadInput` if the file ends first.
  void read(std::span<char> bytes);
  /// A pipe can only go forward.
  void seek(std::uint64_t offset);

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  std::string origin_;
  std::unique_ptr<gzFile_s, Close> file_;
  bool is_pipe_ = false;
  std::uint64_t offset_ = 0;
};

}  // namespace yoke::heat
