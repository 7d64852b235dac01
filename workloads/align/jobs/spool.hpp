#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace yoke::align {

/// An unlinked temporary file, which is written once from start to end and then read at any offset. All calls throw
/// `IoError` on failure.
class Spool {
 public:
  /// Short reads go through a cache of this size, so that neighbouring records cost one call of the OS.
  static constexpr std::size_t cached_bytes = 4 << 20;

  /// Creates the file in the folder that `TMPDIR` names, or else in /tmp.
  Spool();

  void append(std::string_view bytes);
  void finish_writing();
  /// Any thread may call this.
  std::string read(std::uint64_t offset, std::size_t size) const;

 private:
  static constexpr std::size_t block_bytes = 16 << 10;

  struct CachedBlock {
    std::uint64_t offset = 0;
    std::string bytes;
  };

  std::string read_from_file(std::uint64_t offset, std::size_t size) const;
  [[noreturn]] void fail(std::string_view verb) const;

  std::string folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t size_ = 0;
  mutable std::mutex cache_mutex_;
  mutable std::array<CachedBlock, cached_bytes / block_bytes> cache_;  // direct-mapped
};

}  // namespace yoke::align
