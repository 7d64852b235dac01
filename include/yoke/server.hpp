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

enum class LogLevel : std::uint8_t { info, warning };

struct ServerOptions {
  /// Each is `unix:PATH` or `tcp://HOST:PORT`. Port 0 picks a free one.
  std::vector<std::string> addresses;
  /// The secret for TCP, which is created if there is none. Empty takes `yoke/key` in the XDG config folder.
  std::string key_file;
  /// Whose members may use the unix sockets, beside their owner.
  std::string group;
  /// The most that one client may have of a device at a time. 0 sets no quota.
  unsigned client_threads = 0;
  std::size_t client_memory_bytes = 0;
  /// Hears of clients that come, go or are refused. Many threads may call it at once, and it must not throw.
  std::function<void(LogLevel level, const std::string& message)> log;
};

/// Exports devices of this process to other processes and machines, in equal shares. It works on threads of its own.
class YOKE_API Server {
 public:
  /// Returns once it listens. Throws `InvalidArgument` for a malformed option or a remote device, and `IoError` if the
  /// system refuses an address or the key file.
  Server(std::span<const Device> devices, const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Dismisses all clients, cancels their tasks, and waits for those that are running.
  ~Server();

  /// With the ports that it got.
  const std::vector<std::string>& addresses() const;

  /// Takes no new clients, and dismisses each present one once it has been idle for two seconds. Says whether all have
  /// gone within `timeout`. It may be called again, by one thread at a time.
  bool drain(std::chrono::milliseconds timeout);

 private:
  class Doors;
  std::unique_ptr<Doors> doors_;
};

}  // namespace yoke
