// The part of `Router` that watches the devices while the pool has work. It deals with those that are busy, silent,
// lost or back.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pool/router.hpp"

namespace yoke::pool {

using namespace std::chrono_literals;
using detail::Clock;

void Router::wake_supervisor() {
  supervisor_sleeps_ = false;
  supervisor_is_needed_ = true;
  supervisor_wakeup_.notify_one();
}

void Router::close() {
  const std::scoped_lock guard(mutex_);
  closing_ = true;
  wake_supervisor();
}

void Router::supervise() {
  constexpr Clock::duration check_interval = 25ms;
  const detail::NonBlockingScope scope;
  Guard guard(mutex_);
  for (Clock::time_point next_check; !closing_ || is_busy();) {
    if (Clock::now() >= next_check) {
      check_members(guard);
      for (KnownServer& server : servers_) reconnect(server);
      copy_replicas_to_newcomers();
      release_held_tasks();
      next_check = Clock::now() + check_interval;
      supervisor_sleeps_ = !is_busy();
    }
    for (const std::shared_ptr<PoolTask>& task : std::exchange(deferred_, {})) start_attempt(task, guard);
    dispatch(guard);
    pass_on_notes(guard);
    if (supervisor_sleeps_) {
      supervisor_wakeup_.wait(guard, [this] { return supervisor_is_needed_; });
    } else if (!supervisor_is_needed_) {
      supervisor_wakeup_.wait_until(guard, deferred_.empty() ? next_check : Clock::now() + 1ms);
    }
    supervisor_is_needed_ = false;
  }
  pass_on_notes(guard);
  guard.unlock();
  if (copying_.valid()) copying_.wait();
}

void Router::pass_on_notes(Guard& guard) {
  if (notes_.empty()) return;
  const std::vector<std::string> notes = std::exchange(notes_, {});
  guard.unlock();
  for (const std::string& text : notes) detail::note(on_note_, text);
  guard.lock();
}

void Router::release_held_tasks() {
  for (const std::shared_ptr<PoolTask>& task : std::exchange(awaiting_data_, {})) {
    task->awaits_data = false;
    if (!task->ended()) balancer_.submitted(*task);
  }
}

void Router::release_devices() {
  Guard guard(mutex_);
  const std::deque<Member> members = std::move(members_);
  const std::vector<KnownServer> servers = std::move(servers_);
  guard.unlock();
}

void Router::check_members(Guard& guard) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (balancer_.is_lost(index)) continue;
    const Member& member = members_[index];
    detail::Backend& device = *member.device.erased();
    if (const detail::FailurePtr loss = device.loss()) {
      mark_lost(index, loss);
    } else if (device.is_silent()) {
      balancer_.set_stalled(index, true);
      if ((!member.tasks.empty() || device_uses_ > 0) && can_do_without(index))
        device.disconnect("no sign of life for 2 s");
    } else {
      if (Clock::now() >= member.stalled_until) balancer_.set_stalled(index, false);
      const std::vector<std::shared_ptr<detail::EventState>> overdue = overdue_attempts(index);
      guard.unlock();
      for (const std::shared_ptr<detail::EventState>& attempt : overdue) attempt->withdraw();
      guard.lock();
    }
  }
}

std::vector<std::shared_ptr<detail::EventState>> Router::overdue_attempts(std::size_t member) {
  // Weights are the user's own choice, so they are overruled only after a long wait.
  const double min_seconds = (balancer_.is_weighted() ? 2 : 0.1) + 2 * balancer_.latency_seconds(member);
  const double seconds = std::chrono::duration<double>(Clock::now() - members_[member].last_progress).count();
  std::vector<std::shared_ptr<detail::EventState>> attempts;
  for (std::size_t other = 0; seconds > min_seconds && other < members_.size(); ++other) {
    if (other == member || balancer_.is_stalled(other) || !balancer_.has_idle_thread(other)) continue;
    for (PoolTask* task : members_[member].tasks) {
      if (task->is_withdrawn || !task->may_rerun || !can_run(*task, other) ||
          balancer_.seconds_for(*task, other) > seconds)
        continue;
      task->is_withdrawn = true;
      if (task->attempt) attempts.push_back(task->attempt);
    }
  }
  return attempts;
}

bool Router::can_do_without(std::size_t member) const {
  const Member& silent = members_[member];
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const Member& other = members_[index];
    if (balancer_.is_lost(index) || other.device.erased()->is_silent()) continue;
    const bool is_large_enough = other.info.memory_bytes >= silent.info.memory_bytes ||
                                 (!other.has_refused && other.info.memory_bytes >= max_task_bytes_);
    const auto has_data = [&](const std::weak_ptr<Replicas>& data) {
      const std::shared_ptr<Replicas> replicas = data.lock();
      return !replicas || !replicas->is_on(silent.device) || replicas->is_on(other.device);
    };
    const auto can_move = [&](const PoolTask* task) { return task->may_rerun && can_run(*task, index); };
    if (is_large_enough && std::ranges::all_of(replicas_, has_data) && std::ranges::all_of(silent.tasks, can_move))
      return true;
  }
  return false;
}

void Router::reconnect(KnownServer& server) {
  if (closing_ || !std::ranges::all_of(server.devices, &Device::lost)) return;
  try {
    if (!server.attempt.valid() && Clock::now() >= server.next_attempt) server.start_attempt();
    if (!server.attempt.valid() || server.attempt.wait_for(0s) != std::future_status::ready) return;
    server.collect_attempt();
  } catch (const std::exception&) {
    server.next_attempt = Clock::now() + 500ms;
    return;
  }
  for (const Device& device : server.devices) add_member({device, server.weight});
  has_newcomers_ = true;
  notes_.push_back(fmt::format("{} has joined the pool", server.name));
}

bool Router::needs_backup(std::size_t bytes) const {
  // A CPU device in this process is never silent or lost, so its copy serves as the backup.
  const auto is_safe = [bytes](const Member& member) {
    return !member.info.is_remote && member.info.kind == DeviceKind::cpu && member.info.memory_bytes >= bytes;
  };
  return !servers_.empty() && bytes <= max_memory_bytes_ && std::ranges::none_of(members_, is_safe);
}

bool Router::awaits_replicas(std::size_t member) const {
  return !balancer_.is_lost(member) && std::ranges::any_of(replicas_, [&](const std::weak_ptr<Replicas>& data) {
    const std::shared_ptr<Replicas> replicas = data.lock();
    return replicas && replicas->is_due_on(members_[member].device);
  });
}

void Router::replicate(const std::shared_ptr<Replicas>& replicas, const Replicas::NextPiece& next_piece) {
  Guard guard(mutex_);
  const bool wants_backup = needs_backup(replicas->bytes());
  guard.unlock();
  const bool has_backup = wants_backup && replicas->back_up(next_piece);
  const auto has_newcomer = [&] {
    const std::scoped_lock relocked(mutex_);
    for (std::size_t index = 0; index < members_.size(); ++index) {
      if (!balancer_.is_lost(index) && replicas->is_due_on(members_[index].device)) return true;
    }
    return false;
  };
  // The devices may all be lost while they get the data, and others may have joined meanwhile.
  for (bool is_copied = false; !is_copied;) {
    try {
      use_devices([&](std::span<const Device> devices) {
        replicas->copy_to(devices, has_backup ? replicas->backup_pieces() : next_piece);
      });
      is_copied = true;
    } catch (const DeviceLost&) {
      if (!has_backup || !has_newcomer()) throw;
    }
  }
  guard.lock();
  std::erase_if(replicas_, [](const std::weak_ptr<Replicas>& each) { return each.expired(); });
  replicas_.push_back(replicas);
  has_newcomers_ = has_newcomers_ || members_.size() > first_members_;
}

void Router::copy_replicas_to_newcomers() {
  if (!has_newcomers_ || (copying_.valid() && copying_.wait_for(0s) != std::future_status::ready)) return;
  const auto copy = [this, all = replicas_](std::span<const Device> devices) {
    for (const std::weak_ptr<Replicas>& data : all) {
      const std::shared_ptr<Replicas> replicas = data.lock();
      for (const Device& device : replicas ? devices : std::span<const Device>()) {
        try {
          if (replicas->is_due_on(device)) replicas->copy_to_newcomer(device, [this] { return !closing_; });
        } catch (const std::exception&) {
          // The device then gets only the tasks that do not need this data.
        }
      }
    }
  };
  try {
    copying_ = std::async(std::launch::async, [this, copy] { use_devices(copy); });
    has_newcomers_ = false;
  } catch (const std::system_error&) {
    // The OS starts no more threads now. The next check tries again.
  }
}

void Router::use_devices(detail::FunctionRef<void(std::span<const Device>)> use) {
  Guard guard(mutex_);
  std::vector<Device> devices;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (!balancer_.is_lost(index)) devices.push_back(members_[index].device);
  }
  if (devices.empty()) detail::raise(*last_loss_);
  const DeviceUse in_use(*this);
  guard.unlock();
  use(devices);
}

}  // namespace yoke::pool
