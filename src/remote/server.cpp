#include "yoke/server.hpp"

#include <fmt/format.h>

#include <list>
#include <optional>
#include <thread>
#include <tuple>

#include "remote/lobby.hpp"
#include "wire/shared_memory_link.hpp"
#include "wire/sockets.hpp"
#include "wire/tls_link.hpp"

namespace yoke {

/// The listening sockets, and the thread that brings their callers to the lobby.
class Server::Doors {
 public:
  Doors(std::span<const Device> devices, const ServerOptions& options) : lobby(devices, options) {
    for (const std::string& text : options.addresses) {
      const wire::Address address = wire::Address::parse(text);
      if (!address.is_local() && !key_) key_ = wire::Key::read_or_create(options.key_file);
      addresses.push_back(listeners_.emplace_back(address, options.group).address().text());
    }
    thread_ = std::thread(&Doors::attend, this);
  }
  Doors(const Doors&) = delete;
  Doors& operator=(const Doors&) = delete;
  ~Doors() { close(); }

  void close() {
    closing_ = true;
    waker_.wake();
    if (thread_.joinable()) thread_.join();
    listeners_.clear();
  }

  remote::Lobby lobby;
  std::vector<std::string> addresses;
  detail::ForkGuard fork_guard;

 private:
  void attend() {
    std::vector<pollfd> watched;
    for (const wire::Listener& listener : listeners_) watched.push_back({listener.descriptor(), POLLIN});
    while (!closing_) {
      for (const wire::Listener& listener : listeners_) answer(listener);
      waker_.sleep(watched, detail::Clock::time_point::max());
    }
  }

  void answer(const wire::Listener& listener) {
    try {
      std::optional<wire::Listener::Caller> caller = listener.accept();
      if (!caller) return;
      lobby.let_in(listener.address().is_local() ? wire::offer_shared_memory(std::move(caller->socket))
                                                 : wire::accept_tls(std::move(caller->socket), *key_),
                   std::move(caller->origin), true);
    } catch (const wire::HangUp&) {
      // It only wanted to know whether anyone listens.
    } catch (const std::exception& error) {
      lobby.log(LogLevel::warning,
                fmt::format("a caller at {} is turned away: {}", listener.address().text(), error.what()));
      waker_.sleep({}, detail::Clock::now() + std::chrono::milliseconds(100));  // descriptors or threads are short
    }
  }

  std::optional<wire::Key> key_;
  std::list<wire::Listener> listeners_;
  wire::Waker waker_;
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

Server::Server(std::span<const Device> devices, const ServerOptions& options) {
  if (devices.empty() || options.addresses.empty()) throw InvalidArgument("a server needs a device and an address");
  doors_ = std::make_unique<Doors>(devices, options);
}

Server::~Server() {
  // The threads don't exist in the child of a `fork`, and the sockets' files are the parent's.
  if (doors_->fork_guard.inherited()) std::ignore = doors_.release();
}

const std::vector<std::string>& Server::addresses() const { return doors_->addresses; }

bool Server::drain(std::chrono::milliseconds timeout) {
  doors_->fork_guard.check();
  doors_->close();
  doors_->lobby.drain();
  return doors_->lobby.wait_until_empty(detail::Clock::now() +
                                        std::min<std::chrono::milliseconds>(timeout, std::chrono::years(100)));
}

}  // namespace yoke
