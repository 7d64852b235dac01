#pragma once

#include <array>
#include <filesystem>
#include <string>

namespace yoke::wire {

/// The pre-shared key of a TCP client and its server.
struct Key {
  // An empty `file` means `yoke/key` in the XDG config folder. Both functions throw `IoError`.

  static Key read(const std::string& file);
  /// Reads a server's key. It creates the file if there is none, and refuses one that every user can read or write.
  static Key read_or_create(const std::string& file);

  std::filesystem::path path;
  /// The SHA-256 of the file's text, without surrounding whitespace.
  std::array<unsigned char, 32> secret{};
};

}  // namespace yoke::wire
