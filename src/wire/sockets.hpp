#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "wire/address.hpp"
#include "wire/descriptor.hpp"

namespace yoke::wire {

// All sockets are non-blocking, and all failures are `IoError`.

Descriptor connect_to(const Address& address, detail::Clock::time_point deadline);

class Listener {
 public:
  struct Accepted {
    Descriptor socket;
    std::string origin;  ///< For logs: a user and process, or a host and port.
  };

  /// A unix socket is for its owner, and for `group` unless that is empty. It replaces one that nobody listens on.
  Listener(Address address, const std::string& group);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// With the port that it got.
  const Address& address() const { return address_; }
  int descriptor() const { return socket_.number(); }
  /// Empty if nobody is calling.
  std::optional<Accepted> accept() const;

 private:
  void listen_on_path(const std::string& group);
  void listen_on_port();

  Address address_;
  Descriptor socket_;
  ino_t inode_ = 0;
};

}  // namespace yoke::wire
