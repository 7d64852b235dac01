#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/backend.hpp"
#include "wire/link.hpp"
#include "yoke/server.hpp"

namespace yoke::remote {

class Session;

/// Owns a server's exported devices and its clients' sessions, on any transport. Each session runs on its own thread,
/// so that a slow plan or a large upload delays no other client.
class SessionManager {
 public:
  static constexpr std::size_t max_clients = 1024;
  /// The limit on connections that have not sent `Hello`. Beyond it the oldest is closed, so that silent connections
  /// cannot lock clients out.
  static constexpr std::size_t max_pending_connections = 256;

  /// A device, and the quota that each of its clients gets.
  struct ExportedDevice {
    std::shared_ptr<detail::Backend> device;
    DeviceInfo info;
    detail::Quota quota;
  };

  /// Throws `InvalidArgument` if one of the devices is itself remote.
  SessionManager(std::span<const Device> devices, const ServerOptions& options);
  SessionManager(const SessionManager&) = delete;
  SessionManager& operator=(const SessionManager&) = delete;
  /// Disconnects all clients, and waits for their running tasks.
  ~SessionManager();

  /// Starts a session on `link`. The other arguments are those of `Session`'s constructor.
  void accept(std::unique_ptr<wire::Link> link, std::string origin, bool has_hello_timeout);
  /// Returns false if sessions are still open at the deadline.
  bool wait_until_empty(detail::Clock::time_point deadline);

  // The functions below are called by sessions.

  /// Throws `IoError` if there is no such device, or if the server already has `max_clients`.
  const ExportedDevice& device_for_new_client(unsigned device);
  unsigned device_count() const { return static_cast<unsigned>(devices_.size()); }
  std::vector<std::shared_ptr<Session>> sessions();
  void log(LogLevel level, const std::string& message) const;

 private:
  struct SessionThread {
    std::shared_ptr<Session> session;
    std::thread thread;
    bool disconnected = false;
  };

  void run_session(std::list<SessionThread>::iterator entry);

  std::vector<ExportedDevice> devices_;
  decltype(ServerOptions::log) log_;
  std::mutex mutex_;
  std::condition_variable session_ended_;
  std::list<SessionThread> entries_;
  /// The thread of the session that ended last. A thread cannot join itself, so each joins its predecessor.
  std::thread last_ended_;
};

}  // namespace yoke::remote
