#pragma once

#include <atomic>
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

/// The exported devices and their clients, however those have come. Each session has a thread, so that a slow plan or
/// a large upload delays nobody else.
class SessionManager {
 public:
  static constexpr std::size_t max_clients = 1024;
  /// Connections that have not said hello. Beyond this the oldest goes, so they cannot lock a client out.
  static constexpr std::size_t max_pending_connections = 256;

  struct ExportedDevice {
    std::shared_ptr<detail::Backend> device;
    DeviceInfo info;
    detail::Quota quota;
  };

  /// Throws `InvalidArgument` for a device that is remote itself.
  SessionManager(std::span<const Device> devices, const ServerOptions& options);
  SessionManager(const SessionManager&) = delete;
  SessionManager& operator=(const SessionManager&) = delete;
  /// Dismisses everyone, and waits for their running tasks.
  ~SessionManager();

  void accept(std::unique_ptr<wire::Link> link, std::string origin, bool has_hello_timeout);
  /// From now on, a client that falls idle is dismissed.
  void drain() { draining_ = true; }
  bool wait_until_empty(detail::Clock::time_point deadline);

  // For sessions.

  /// Throws `IoError` if there is no such device, or no room for another client.
  const ExportedDevice& device_for_new_client(unsigned device);
  unsigned device_count() const { return static_cast<unsigned>(devices_.size()); }
  bool draining() const { return draining_; }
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
  std::atomic<bool> draining_{false};
  std::mutex mutex_;
  std::condition_variable session_ended_;
  std::list<SessionThread> entries_;
  /// No thread can join itself, so each joins the one that ended before it.
  std::thread last_ended_;
};

}  // namespace yoke::remote
