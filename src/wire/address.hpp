#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace yoke::wire {

/// Where a server listens: `unix:PATH` or `tcp://HOST:PORT`.
struct Address {
  static constexpr std::uint16_t default_port = 7411;

  /// Whether `text` is meant as one, well formed or not.
  static bool has_scheme(std::string_view text);
  /// Throws `InvalidArgument`.
  static Address parse(std::string_view text);

  bool is_local() const { return !path.empty(); }
  std::string text() const;

  std::string path;
  std::string host;
  std::uint16_t port = default_port;
};

}  // namespace yoke::wire
