#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>
#include <vector>

namespace yoke::pool {

/// The host's copy of a replicated array. With it, a server that joins can get the array even if every device that has
/// it is silent or lost. A large array is kept in a nameless temporary file.
class Backup {
 public:
  /// Returns an empty backup with room for `bytes`, or null if the temporary folder has no such room.
  static std::unique_ptr<Backup> with_room_for(std::size_t bytes);

  // Both throw `IoError` if the file fails. Any thread may read once the last piece has been appended.
  void append(std::span<const std::byte> piece);
  std::vector<std::byte> read(std::size_t offset, std::size_t bytes) const;

 private:
  std::vector<std::byte> memory_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace yoke::pool
