#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "yoke/device.hpp"
#include "yoke/export.h"

namespace yoke {

/// The severity of a message to `ServerOptions::log`.
enum class LogLevel : std::uint8_t { info, warning };

/// Where a `Server` listens, who may connect, and how much each client may use.
struct ServerOptions {
  /// The addresses to listen on, each `unix:PATH` or `tcp://HOST:PORT`. Port 0 picks a free port.
  std::vector<std::string> addresses;
  /// The file with the shared secret for TCP, which is created if it is missing. Empty means `yoke/key` in the XDG
  /// config folder.
  std::string key_file;
  /// The Unix group whose members may connect to the Unix sockets. Empty admits only their owner.
  std::string group;
  /// The maximum threads and memory that one client may use on a device at a time. 0 means no quota.
  unsigned client_threads = 0;
  std::size_t client_memory_bytes = 0;
  /// Called when a client connects, disconnects or is refused. Many threads may call it at once, and it must not throw.
  std::function<void(LogLevel level, const std::string& message)> log;
};

/// Makes devices of this process available to other processes and machines. Clients that compete for a device get equal
/// core time. The server runs on its own threads.
class YOKE_API Server {
 public:
  /// Starts the server, and returns once it is listening.
  ///
  /// Throws `InvalidArgument` if there is no device or address, an option is malformed, or a device is itself remote.
  /// Throws `IoError` if an address or the key file cannot be used.
  Server(std::span<const Device> devices, const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Disconnects all clients, cancels their tasks, and waits for the tasks that are running.
  ~Server();

  /// Returns the addresses that the server listens on, with port 0 replaced by the actual port.
  const std::vector<std::string>& addresses() const;

  /// Shuts down gracefully: stops accepting clients, and goes on serving the present ones. Returns true if all have
  /// disconnected within `timeout`.
  ///
  /// It may be called repeatedly, but by only one thread at a time.
  bool drain(std::chrono::milliseconds timeout);

 private:
  class Listeners;
  std::unique_ptr<Listeners> listeners_;
};

/// Returns the name of the kernel that the calling thread is running or planning, or null. It is safe in a signal
/// handler, so that a server can say which kernel has crashed it.
YOKE_API const char* running_kernel() noexcept;

}  // namespace yoke
