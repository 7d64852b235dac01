#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace yoke::wire {

/// The address that a server listens on: `unix:PATH` or `tcp://HOST:PORT`.
struct Address {
  static constexpr std::uint16_t default_port = 7411;

  /// Whether `text` begins like an address. The rest of it may still be malformed.
  static bool has_scheme(std::string_view text);
  /// Throws `InvalidArgument` if `text` is malformed.
  static Address parse(std::string_view text);

  bool is_local() const { return !path.empty(); }
  std::string text() const;

  std::string path;  ///< Empty for a TCP address.
  std::string host;
  std::uint16_t port = default_port;
};

}  // namespace yoke::wire
