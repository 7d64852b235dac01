#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace yoke::align {

/// An unlinked temporary file, which is written once from start to end and then read at any offset. All calls throw
/// `IoError` on failure.
class Spool {
 public:
  /// Creates the file in the folder that `TMPDIR` names, or else in /tmp.
  Spool();

  void append(std::string_view bytes);
  void finish_writing();
  /// Any thread may call this.
  std::string read(std::uint64_t offset, std::size_t size) const;

 private:
  [[noreturn]] void fail(std::string_view verb) const;

  std::string folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace yoke::align
