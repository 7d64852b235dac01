#include "jobs/dispatcher.hpp"

#include <algorithm>
#include <chrono>

namespace yoke::solvate {
namespace {

/// Enough that a core finds a task while other chains wait for their host threads.
constexpr std::size_t legs_for_each_thread = 4;
constexpr std::size_t most_legs_on_a_device = 512;

}  // namespace

Dispatcher::Dispatcher(const Study& study, const Pool& pool)
    : study_(study), members_left_(pool.devices().size()), places_(study.settings.chains) {
  for (const Device& device : pool.devices()) {
    Member& member = members_.emplace_back(Member{device});
    try {
      const unsigned threads = std::max(device.info().threads, 1U);
      member.slots = std::min(legs_for_each_thread * threads, most_legs_on_a_device);
      member.capacity = pool.weights().empty() ? threads : pool.weights()[members_.size() - 1];
      member.tables.emplace(device, study.tables);
    } catch (const DeviceLost&) {
      give_up_on(member);
    }
  }
}

Dispatcher::~Dispatcher() {
  stop_ = true;
  for (Place& place : places_) {
    if (place.thread.joinable()) place.thread.join();
  }
}

void Dispatcher::give_up_on(Member& member) {
  member.tables.reset();
  if (--members_left_ == 0) throw;
}

std::optional<std::size_t> Dispatcher::free_device() const {
  const auto load = [&](std::size_t device) {
    return static_cast<double>(members_[device].running + 1) / members_[device].capacity;
  };
  std::optional<std::size_t> best;
  for (std::size_t device = 0; device < members_.size(); ++device) {
    const Member& member = members_[device];
    if (member.tables && member.running < member.slots && (!best || load(device) < load(*best))) best = device;
  }
  return best;
}

bool Dispatcher::is_idle() const {
  return std::ranges::all_of(members_, [](const Member& member) { return member.running == 0; });
}

void Dispatcher::start(std::size_t device, Leg leg, bool is_new_droplet) {
  Place& place = places_[leg.chain];
  Member& member = members_[device];
  if (is_new_droplet || place.device != device) place.seat.reset();
  place.device = device;
  place.thread = std::thread([this, &place, &member, tables = *member.tables, ended = Ended{std::move(leg)}]() mutable {
    try {
      if (!place.seat) place.seat.emplace(study_, member.device, tables, ended.leg.droplet);
      place.seat->run(ended.leg, stop_);
    } catch (...) {
      ended.error = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    ended_.push_back(std::move(ended));
    has_ended_.notify_one();
  });
  ++member.running;
}

std::optional<Leg> Dispatcher::next_ended() {
  std::unique_lock lock(mutex_);
  if (!has_ended_.wait_for(lock, std::chrono::milliseconds(50), [this] { return !ended_.empty(); }))
    return std::nullopt;
  Ended ended = std::move(ended_.front());
  ended_.pop_front();
  lock.unlock();

  Place& place = places_[ended.leg.chain];
  Member& member = members_[place.device];
  place.thread.join();
  --member.running;
  if (!ended.error) return std::move(ended.leg);
  place.seat.reset();
  try {
    std::rethrow_exception(ended.error);
  } catch (const DeviceLost&) {
    if (member.tables) give_up_on(member);
  }
  return std::nullopt;
}

}  // namespace yoke::solvate
