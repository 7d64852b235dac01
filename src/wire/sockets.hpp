#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "wire/address.hpp"
#include "wire/descriptor.hpp"

namespace yoke::wire {

// All sockets here are non-blocking. A failed system call is thrown as `IoError`.

/// Tries each endpoint that `address` resolves to, and returns the first socket that connects.
Descriptor connect_to(const Address& address, detail::Clock::time_point deadline);

/// A listening unix or TCP socket. It removes a unix socket's file when it is destroyed.
class Listener {
 public:
  struct Accepted {
    Descriptor socket;
    std::string origin;  ///< Names the peer in logs: its user and process, or its host and port.
  };

  /// A unix socket is open to its owner, and to `group` unless that is empty. A stale socket file is replaced.
  Listener(Address address, const std::string& group);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// The address, with the port that the OS chose if port 0 was requested.
  const Address& address() const { return address_; }
  int descriptor() const { return socket_.number(); }
  /// Returns nothing if no connection is pending.
  std::optional<Accepted> accept() const;

 private:
  void listen_on_path(const std::string& group);
  void listen_on_port();

  Address address_;
  Descriptor socket_;
  ino_t inode_ = 0;
};

}  // namespace yoke::wire
