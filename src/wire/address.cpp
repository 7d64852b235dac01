#include "wire/address.hpp"

#include <fmt/format.h>
#include <sys/un.h>

#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::wire {
namespace {

constexpr std::string_view unix_scheme = "unix:";
constexpr std::string_view tcp_scheme = "tcp://";

}  // namespace

bool Address::has_scheme(std::string_view text) { return text.starts_with(unix_scheme) || text.starts_with("tcp:"); }

Address Address::parse(std::string_view text) {
  const auto refusal = [text](std::string_view cause) {
    return InvalidArgument(fmt::format(R"("{}": {})", text, cause));
  };
  if (text.starts_with(unix_scheme)) {
    const std::string_view path = text.substr(unix_scheme.size());
    constexpr std::size_t max_path_bytes = sizeof(sockaddr_un::sun_path) - 1;
    if (path.empty() || path.size() > max_path_bytes)
      throw refusal(fmt::format("a socket's path must have 1 to {} bytes", max_path_bytes));
    return {.path = std::string(path)};
  }
  if (!text.starts_with(tcp_scheme)) throw refusal("write an address as unix:PATH or tcp://HOST:PORT");

  std::string_view host = text.substr(tcp_scheme.size());
  std::optional<std::uint16_t> port = default_port;
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    port = parse_number<std::uint16_t>(host.substr(colon + 1));
    host = host.substr(0, colon);
  }
  if (!port) throw refusal("the port must be a number from 0 to 65535");
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    throw refusal("put an IPv6 address in brackets, as in tcp://[::1]:7411");
  }
  if (host.empty()) throw refusal("the host is missing; a server listens on every interface with 0.0.0.0");
  return {.host = std::string(host), .port = *port};
}

std::string Address::text() const {
  if (is_local()) return fmt::format("{}{}", unix_scheme, path);
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return fmt::format("{}{}:{}", tcp_scheme, is_ipv6 ? "[" + host + "]" : host, port);
}

}  // namespace yoke::wire
