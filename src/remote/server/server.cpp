// Implements the public `Server`: it listens on sockets and passes each new connection to a `SessionManager`.

#include "yoke/server.hpp"

#include <fmt/format.h>

#include <list>
#include <optional>
#include <thread>
#include <tuple>

#include "remote/server/session_manager.hpp"
#include "wire/shared_memory_link.hpp"
#include "wire/sockets.hpp"
#include "wire/tls_link.hpp"

namespace yoke {

/// The listening sockets, the thread that accepts their connections, and the manager of the resulting sessions.
class Server::Listeners {
 public:
  Listeners(std::span<const Device> devices, const ServerOptions& options) : manager(devices, options) {
    for (const std::string& text : options.addresses) {
      const wire::Address address = wire::Address::parse(text);
      if (!address.is_local() && !key_) key_ = wire::Key::read_or_create(options.key_file);
      addresses.push_back(sockets_.emplace_back(address, options.group).address().text());
    }
    thread_ = std::thread(&Listeners::accept_loop, this);
  }
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners() { close(); }

  void close() {
    closing_ = true;
    waker_.wake();
    if (thread_.joinable()) thread_.join();
    sockets_.clear();
  }

  remote::SessionManager manager;
  std::vector<std::string> addresses;
  detail::ForkGuard fork_guard;

 private:
  void accept_loop() {
    std::vector<pollfd> watched;
    for (const wire::Listener& listener : sockets_) watched.push_back({listener.descriptor(), POLLIN});
    while (!closing_) {
      for (const wire::Listener& listener : sockets_) accept_one(listener);
      waker_.sleep(watched, detail::Clock::time_point::max());
    }
  }

  void accept_one(const wire::Listener& listener) {
    try {
      std::optional<wire::Listener::Accepted> accepted = listener.accept();
      if (!accepted) return;
      manager.accept(listener.address().is_local() ? wire::accept_shared_memory(std::move(accepted->socket))
                                                   : wire::accept_tls(std::move(accepted->socket), *key_),
                     std::move(accepted->origin), true);
    } catch (const wire::HangUp&) {
      // The peer connected only to find out whether a server listens here.
    } catch (const std::exception& error) {
      manager.log(LogLevel::warning,
                  fmt::format("a caller at {} is turned away: {}", listener.address().text(), error.what()));
      // The process is probably short of descriptors or threads, so pause before the next attempt.
      waker_.sleep({}, detail::Clock::now() + std::chrono::milliseconds(100));
    }
  }

  std::optional<wire::Key> key_;
  std::list<wire::Listener> sockets_;
  wire::Waker waker_;
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

Server::Server(std::span<const Device> devices, const ServerOptions& options) {
  if (devices.empty() || options.addresses.empty()) throw InvalidArgument("a server needs a device and an address");
  listeners_ = std::make_unique<Listeners>(devices, options);
}

Server::~Server() {
  // In the child of a `fork` the threads don't exist and the socket files belong to the parent, so destroy nothing.
  if (listeners_->fork_guard.inherited()) std::ignore = listeners_.release();
}

const std::vector<std::string>& Server::addresses() const { return listeners_->addresses; }

bool Server::drain(std::chrono::milliseconds timeout) {
  listeners_->fork_guard.check();
  listeners_->close();
  return listeners_->manager.wait_until_empty(detail::Clock::now() +
                                              std::min<std::chrono::milliseconds>(timeout, std::chrono::years(100)));
}

}  // namespace yoke
