#include "remote/server/session_manager.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>

#include "remote/server/session.hpp"

namespace yoke::remote {

SessionManager::SessionManager(std::span<const Device> devices, const ServerOptions& options) : log_(options.log) {
  for (const Device& device : devices) {
    const DeviceInfo info = device.info();
    if (!device.erased()->exportable()) {
      throw InvalidArgument(
          fmt::format("{} belongs to another server; a server exports devices of its own process", info.name));
    }
    const auto within = [](auto quota, auto budget) { return quota == 0 ? budget : std::min(quota, budget); };
    const std::size_t memory_bytes = within(options.client_memory_bytes, info.memory_bytes);
    devices_.push_back(
        {device.erased(),
         info,
         {within(options.client_threads, info.threads), memory_bytes, std::min(memory_bytes, wire::max_queue_bytes)}});
  }
}

SessionManager::~SessionManager() {
  for (const std::shared_ptr<Session>& session : sessions()) session->disconnect("the server is shutting down");
  wait_until_empty(detail::Clock::time_point::max());
  if (last_ended_.joinable()) last_ended_.join();
}

void SessionManager::accept(std::unique_ptr<wire::Link> link, std::string origin, bool has_hello_timeout) {
  auto session = std::make_shared<Session>(*this, std::move(link), std::move(origin), has_hello_timeout);
  const std::scoped_lock guard(mutex_);
  const auto awaits_hello = [](const SessionThread& entry) {
    return !entry.session->handshake_done() && !entry.disconnected;
  };
  if (static_cast<std::size_t>(std::ranges::count_if(entries_, awaits_hello)) >= max_pending_connections) {
    if (const auto oldest = std::ranges::find_if(entries_, awaits_hello); oldest != entries_.end()) {
      oldest->session->disconnect("no hello has come, and others are waiting");
      oldest->disconnected = true;
    }
  }
  std::list<SessionThread> added(1);  // spliced into `entries_` only if its thread starts
  added.front().session = std::move(session);
  added.front().thread = std::thread(&SessionManager::run_session, this, added.begin());
  entries_.splice(entries_.end(), added);
}

void SessionManager::run_session(std::list<SessionThread>::iterator entry) {
  pthread_setname_np(pthread_self(), "yoke session");
  entry->session->run();

  std::unique_lock guard(mutex_);
  const std::shared_ptr<Session> session = std::move(entry->session);
  std::thread predecessor = std::exchange(last_ended_, std::move(entry->thread));
  entries_.erase(entry);
  const bool was_last = entries_.empty();
  session_ended_.notify_all();
  guard.unlock();
  if (was_last) malloc_trim(0);  // an idle server returns its free heap to the OS
  if (predecessor.joinable()) predecessor.join();
}

bool SessionManager::wait_until_empty(detail::Clock::time_point deadline) {
  std::unique_lock guard(mutex_);
  // When built for an old C library, as on conda, the wait converts the deadline to the system clock, and `max` would
  // overflow.
  deadline = std::min(deadline, detail::Clock::now() + std::chrono::years(100));
  return session_ended_.wait_until(guard, deadline, [this] { return entries_.empty(); });
}

const SessionManager::ExportedDevice& SessionManager::device_for_new_client(unsigned device) {
  if (device >= devices_.size()) {
    throw IoError(fmt::format("the server has no device #{}; its last is #{}", device, devices_.size() - 1));
  }
  const std::scoped_lock guard(mutex_);
  const auto clients =
      std::ranges::count_if(entries_, [](const SessionThread& entry) { return entry.session->handshake_done(); });
  if (static_cast<std::size_t>(clients) >= max_clients)
    throw IoError(fmt::format("the server has {} clients, and takes no more", clients));
  return devices_[device];
}

std::vector<std::shared_ptr<Session>> SessionManager::sessions() {
  const std::scoped_lock guard(mutex_);
  std::vector<std::shared_ptr<Session>> all(entries_.size());
  std::ranges::transform(entries_, all.begin(), &SessionThread::session);
  return all;
}

void SessionManager::log(LogLevel level, const std::string& message) const {
  if (log_) log_(level, message);
}

}  // namespace yoke::remote
