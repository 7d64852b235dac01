// Resolves addresses, and opens connected and listening sockets with the options that the protocol needs.

#include "wire/sockets.hpp"

#include <fmt/format.h>
#include <grp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "wire/protocol.hpp"
#include "yoke/error.hpp"

namespace yoke::wire {
namespace {

/// A socket address of any family.
struct Endpoint {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  /// Returns the numeric host and the port.
  Address numeric() {
    std::array<char, NI_MAXHOST> host{};
    getnameinfo(get(), size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    return {.host = host.data(),
            .port = ntohs(reinterpret_cast<sockaddr_in&>(storage).sin_port)};  // same offset in IPv6
  }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

/// Lists IPv4 endpoints first, so that a server on "localhost" can also be reached at 127.0.0.1.
std::vector<Endpoint> resolve(const Address& address) {
  if (address.is_local()) {
    Endpoint endpoint{{AF_UNIX}, sizeof(sockaddr_un)};
    address.path.copy(reinterpret_cast<sockaddr_un&>(endpoint.storage).sun_path, address.path.size());
    return {endpoint};
  }
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    throw IoError(fmt::format("cannot find the host {}: {}", address.host, gai_strerror(error)));
  }
  std::vector<Endpoint> endpoints;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::memcpy(endpoints.emplace_back(Endpoint{.size = entry->ai_addrlen}).get(), entry->ai_addr, entry->ai_addrlen);
  }
  freeaddrinfo(found);
  std::ranges::stable_sort(endpoints, {}, [](const Endpoint& endpoint) { return endpoint.storage.ss_family; });
  return endpoints;
}

Descriptor open_socket(const Endpoint& endpoint) {
  return {socket(endpoint.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "open a socket"};
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.number(), level, name, &value, sizeof value);
}

void tune_tcp(const Descriptor& socket) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // Keep the OS's send queue short, because a small task can overtake only bulk data that is still in the outbox.
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, piece_bytes);
  // Detect a vanished host within half a minute. A host whose process is merely stopped still answers these probes.
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 4);
}

/// Returns 0 on success, or the `errno` value.
int try_to_connect(const Descriptor& socket, Endpoint endpoint, detail::Clock::time_point deadline) {
  if (connect(socket.number(), endpoint.get(), endpoint.size) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  for (pollfd writable{socket.number(), POLLOUT}; writable.revents == 0;) {
    if (!poll_until({&writable, 1}, deadline)) return ETIMEDOUT;
  }
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

gid_t group_number(const std::string& name) {
  group entry{};
  group* found = nullptr;
  std::vector<char> members(std::size_t{1} << 20);
  getgrnam_r(name.c_str(), &entry, members.data(), members.size(), &found);
  if (!found) throw InvalidArgument(fmt::format(R"(there is no group "{}")", name));
  return found->gr_gid;
}

void remove_stale_socket(const Address& address) {
  struct stat status {};
  if (lstat(address.path.c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) {
    throw IoError(fmt::format("cannot listen on {}: it exists and is not a socket", address.text()));
  }
  const Endpoint endpoint = resolve(address).front();
  const int error = try_to_connect(open_socket(endpoint), endpoint, detail::Clock::now());
  if (error == 0) throw IoError(fmt::format("cannot listen on {}: another server is listening there", address.text()));
  if (error == ECONNREFUSED) unlink(address.path.c_str());
}

}  // namespace

Descriptor connect_to(const Address& address, detail::Clock::time_point deadline) {
  int first_error = 0;
  for (const Endpoint& endpoint : resolve(address)) {
    Descriptor socket = open_socket(endpoint);
    const int error = try_to_connect(socket, endpoint, deadline);
    if (first_error == 0) first_error = error;
    if (error != 0) continue;
    if (!address.is_local()) tune_tcp(socket);
    return socket;
  }
  std::string_view remedy;
  if (first_error == ECONNREFUSED || first_error == ENOENT) remedy = "; is `yoke serve` listening there?";
  if (first_error == EACCES) remedy = "; the server admits other users only with --group";
  throw IoError(fmt::format("cannot connect: {}{}", std::generic_category().message(first_error), remedy));
}

Listener::Listener(Address address, const std::string& group) : address_(std::move(address)) {
  address_.is_local() ? listen_on_path(group) : listen_on_port();
}

void Listener::listen_on_path(const std::string& group) {
  const bool shared = !group.empty();
  const gid_t group_id = shared ? group_number(group) : 0;
  const char* path = address_.path.c_str();
  remove_stale_socket(address_);
  Endpoint endpoint = resolve(address_).front();
  socket_ = open_socket(endpoint);
  if (bind(socket_.number(), endpoint.get(), endpoint.size) != 0) throw_errno("listen on " + address_.text());
  // Nobody can connect before `listen`, so the file's mode before `chmod` does no harm.
  struct stat status {};
  if (chmod(path, shared ? 0660 : 0600) != 0 || (shared && chown(path, -1, group_id) != 0) ||
      stat(path, &status) != 0 || listen(socket_.number(), SOMAXCONN) != 0) {
    throw_errno(fmt::format("open {} to {}", address_.text(), shared ? "the group " + group : "its owner"));
  }
  inode_ = status.st_ino;
}

void Listener::listen_on_port() {
  Endpoint endpoint = resolve(address_).front();
  socket_ = open_socket(endpoint);
  set_option(socket_, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(socket_.number(), endpoint.get(), endpoint.size) != 0 || listen(socket_.number(), SOMAXCONN) != 0 ||
      getsockname(socket_.number(), endpoint.get(), &endpoint.size) != 0) {
    throw_errno("listen on " + address_.text());
  }
  address_.port = endpoint.numeric().port;
}

Listener::~Listener() {
  // Compare inodes, because a newer server may have put its own socket at this path.
  struct stat status {};
  const char* path = address_.path.c_str();
  if (address_.is_local() && lstat(path, &status) == 0 && status.st_ino == inode_) unlink(path);
}

std::optional<Listener::Accepted> Listener::accept() const {
  Endpoint peer;
  const int number = accept4(socket_.number(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (number < 0 && (errno == EAGAIN || errno == ECONNABORTED)) return std::nullopt;
  Descriptor socket(number, "accept a connection");
  if (!address_.is_local()) {
    tune_tcp(socket);
    return Accepted{std::move(socket), peer.numeric().text()};
  }
  ucred process{};
  socklen_t size = sizeof process;
  getsockopt(number, SOL_SOCKET, SO_PEERCRED, &process, &size);
  return Accepted{std::move(socket), fmt::format("uid {} pid {}", process.uid, process.pid)};
}

}  // namespace yoke::wire
