#pragma once

#include "support/files.hpp"
#include "yoke/server.hpp"

namespace yoke::testing {

/// A server that runs in the test's process, with its own socket and key in a temporary folder.
class PrivateServer {
 public:
  /// `transport` is "unix" or "tcp".
  PrivateServer(std::string_view transport, std::span<const Device> devices, ServerOptions options = {})
      : server(devices, with_address(transport, std::move(options))) {}
  PrivateServer(std::string_view transport, const Device& device, ServerOptions options = {})
      : PrivateServer(transport, {&device, 1}, std::move(options)) {}

  const std::string& address() const { return server.addresses().front(); }
  std::string key_file() const { return folder / "key"; }

  Device connect(DeviceOptions options = {}) const {
    options.key_file = key_file();
    return open(address(), options);
  }

  ScratchFolder folder;
  Server server;

 private:
  ServerOptions with_address(std::string_view transport, ServerOptions options) const {
    options.addresses = {transport == "unix" ? "unix:" + folder / "socket" : "tcp://127.0.0.1:0"};
    options.key_file = key_file();
    return options;
  }
};

}  // namespace yoke::testing
