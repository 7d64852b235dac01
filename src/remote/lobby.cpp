#include "remote/lobby.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>

#include "remote/session.hpp"

namespace yoke::remote {

Lobby::Lobby(std::span<const Device> devices, const ServerOptions& options) : log_(options.log) {
  for (const Device& device : devices) {
    const DeviceInfo info = device.info();
    if (!device.erased()->exportable()) {
      throw InvalidArgument(
          fmt::format("{} belongs to another server; a server exports devices of its own process", info.name));
    }
    const auto within = [](auto quota, auto budget) { return quota == 0 ? budget : std::min(quota, budget); };
    const std::size_t memory_bytes = within(options.client_memory_bytes, info.memory_bytes);
    offers_.push_back(
        {device.erased(),
         info,
         {within(options.client_threads, info.threads), memory_bytes, std::min(memory_bytes, wire::max_queue_bytes)}});
  }
}

Lobby::~Lobby() {
  for (const std::shared_ptr<Session>& session : sessions()) session->dismiss("the server is shutting down");
  wait_until_empty(detail::Clock::time_point::max());
  if (last_ended_.joinable()) last_ended_.join();
}

void Lobby::let_in(std::unique_ptr<wire::Link> link, std::string origin, bool stranger) {
  auto session = std::make_shared<Session>(*this, std::move(link), std::move(origin), stranger);
  const std::scoped_lock guard(mutex_);
  const auto is_silent = [](const Guest& guest) { return !guest.session->greeted() && !guest.dismissed; };
  if (static_cast<std::size_t>(std::ranges::count_if(guests_, is_silent)) >= max_strangers) {
    if (const auto oldest = std::ranges::find_if(guests_, is_silent); oldest != guests_.end()) {
      oldest->session->dismiss("no hello has come, and others are waiting");
      oldest->dismissed = true;
    }
  }
  std::list<Guest> newcomer(1);  // it joins the others only if its thread starts
  newcomer.front().session = std::move(session);
  newcomer.front().thread = std::thread(&Lobby::attend, this, newcomer.begin());
  guests_.splice(guests_.end(), newcomer);
}

void Lobby::attend(std::list<Guest>::iterator guest) {
  pthread_setname_np(pthread_self(), "yoke session");
  guest->session->run();

  std::unique_lock guard(mutex_);
  const std::shared_ptr<Session> session = std::move(guest->session);
  std::thread predecessor = std::exchange(last_ended_, std::move(guest->thread));
  guests_.erase(guest);
  const bool was_last = guests_.empty();
  guest_left_.notify_all();
  guard.unlock();
  if (was_last) malloc_trim(0);  // an idle server need not keep the heap of its busiest moment
  if (predecessor.joinable()) predecessor.join();
}

bool Lobby::wait_until_empty(detail::Clock::time_point deadline) {
  std::unique_lock guard(mutex_);
  // Built for an old C library, as conda's programs are, the wait moves to the system's clock, where `max` overflows.
  deadline = std::min(deadline, detail::Clock::now() + std::chrono::years(100));
  return guest_left_.wait_until(guard, deadline, [this] { return guests_.empty(); });
}

const Lobby::Offer& Lobby::offer(unsigned device) {
  if (device >= offers_.size()) {
    throw IoError(fmt::format("the server has no device #{}; its last is #{}", device, offers_.size() - 1));
  }
  const std::scoped_lock guard(mutex_);
  const auto clients = std::ranges::count_if(guests_, [](const Guest& guest) { return guest.session->greeted(); });
  if (static_cast<std::size_t>(clients) >= max_clients)
    throw IoError(fmt::format("the server has {} clients, and takes no more", clients));
  return offers_[device];
}

std::vector<std::shared_ptr<Session>> Lobby::sessions() {
  const std::scoped_lock guard(mutex_);
  std::vector<std::shared_ptr<Session>> all(guests_.size());
  std::ranges::transform(guests_, all.begin(), &Guest::session);
  return all;
}

void Lobby::log(LogLevel level, const std::string& message) const {
  if (log_) log_(level, message);
}

}  // namespace yoke::remote
