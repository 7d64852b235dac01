// The part of `Router` that takes a task through its attempts.

#include "pool/router.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace yoke::pool {
namespace {

using detail::Clock;

constexpr std::size_t max_host_bytes = std::size_t{256} << 20;

bool writes_a_buffer(const detail::Call& call) {
  return std::ranges::any_of(call.signature.parameters, [](const detail::Parameter& parameter) {
    return parameter.role == detail::Role::out || parameter.role == detail::Role::in_out;
  });
}

/// Returns the address of the device's server, or "" for a local device. The devices of one server are lost together.
std::string server_of(const DeviceInfo& info) {
  return info.is_remote ? info.name.substr(0, info.name.rfind('#')) : "";
}

detail::FailurePtr cancellation() { return detail::make_failure(ErrorCode::cancelled, "cancelled in the pool"); }

double seconds_in(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

Router::Router(detail::PoolContents& contents)
    : first_members_(contents.members.size()), servers_(std::move(contents.servers)), on_note_(contents.on_note) {
  for (const Pool::Member& member : contents.members) add_member(member);
}

void Router::add_member(const Pool::Member& member) {
  const DeviceInfo& info = members_.emplace_back(Member{member.device, member.device.info(), member.weight}).info;
  balancer_.add({info.threads, member.weight, info.kind == DeviceKind::cuda});
  max_memory_bytes_ = std::max(max_memory_bytes_, info.memory_bytes);
}

bool Router::may_take(const PoolTask& task, std::size_t member) const {
  return !balancer_.is_lost(member) && (!task.payload.make || member < first_members_) &&
         std::ranges::count(task.refused_by, member) == 0;
}

bool Router::can_run(const PoolTask& task, std::size_t member) const {
  return may_take(task, member) && task.fits(members_[member].device, members_[member].info);
}

void Router::hold_or_fail(PoolTask& task, Guard& guard) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (!may_take(task, index) || !task.will_fit(members_[index].device, members_[index].info)) continue;
    task.awaits_data = true;
    awaiting_data_.push_back(task.self);
    return;
  }
  detail::FailurePtr cause = task.refusal ? task.refusal : last_loss_;
  if (!cause)
    cause = detail::make_failure(ErrorCode::out_of_memory, "no device has room for both the task and its data");
  complete(task, std::move(cause), guard);
}

bool Router::submit(const std::shared_ptr<PoolTask>& task, detail::Submission how) {
  task->router = weak_from_this();
  Guard guard(mutex_);
  const auto has_capacity = [&] {
    return unfinished_ < balancer_.capacity() && (host_bytes_ == 0 || host_bytes_ + task->host_bytes <= max_host_bytes);
  };
  if (!has_capacity()) {
    if (how == detail::Submission::refuse_if_full) return false;
    detail::NonBlockingScope::check_may_block("submitting to a full pool");
    // `complete` wakes this thread only when there is room for many tasks. The timeout is for when that never happens.
    ++blocked_submitters_;
    while (!has_capacity()) capacity_freed_.wait_for(guard, std::chrono::milliseconds(5));
    --blocked_submitters_;
  }
  ++unfinished_;
  host_bytes_ += task->host_bytes;
  task->self = task;
  // A task that fits nowhere is offered to every device, so that it gets a device's own message.
  if (task->min_bytes_on_cpu > max_memory_bytes_) task->min_bytes_on_cpu = task->min_bytes_on_gpu = 0;
  max_task_bytes_ = std::max(max_task_bytes_, task->min_bytes_on_cpu);
  if (supervisor_sleeps_) wake_supervisor();
  task->payload.call.after.empty() ? balancer_.submitted(*task) : wait_for_events(task, guard);
  dispatch(guard);
  return true;
}

// A task that waited on a device could take the place of the very task that it waits for.
void Router::wait_for_events(const std::shared_ptr<PoolTask>& task, Guard& guard) {
  const std::vector<std::shared_ptr<detail::EventState>> events = task->payload.call.after;
  task->unfinished_events = events.size();
  guard.unlock();
  for (const std::shared_ptr<detail::EventState>& event : events) {
    event->on_end([self = shared_from_this(), task] {
      Guard relocked(self->mutex_);
      if (--task->unfinished_events > 0 || task->ended()) return;
      self->balancer_.submitted(*task);
      self->dispatch(relocked);
    });
  }
  guard.lock();
}

void Router::dispatch(Guard& guard) {
  if (std::exchange(dispatching_, true)) return;
  const detail::NonBlockingScope scope;
  const auto is_eligible = [this](const scheduler::Job& job, std::size_t member) {
    return can_run(static_cast<const PoolTask&>(job), member);
  };
  // This thread has other things to do, so after many tasks the supervisor takes over.
  int budget = 256;
  for (std::optional<Balancer::Assignment> next; budget > 0 && (next = balancer_.next(is_eligible)); --budget) {
    auto& task = static_cast<PoolTask&>(*next->job);
    if (next->member == Balancer::no_member) {
      hold_or_fail(task, guard);
      continue;
    }
    Member& member = members_[next->member];
    task.dispatched = Clock::now();
    if (member.tasks.empty()) member.last_progress = task.dispatched;
    task.member = next->member;
    task.position = member.tasks.size();
    member.tasks.push_back(&task);
    start_attempt(std::shared_ptr(task.self), guard);
  }
  dispatching_ = false;
  if (budget == 0) wake_supervisor();
}

void Router::start_attempt(const std::shared_ptr<PoolTask>& task, Guard& guard) {
  const std::size_t index = *task->member;
  const Device& device = members_[index].device;
  guard.unlock();
  detail::FailurePtr failure = device.erased()->loss();
  std::optional<Event> attempt;
  bool may_rerun = true;
  try {
    if (!failure) {
      detail::Call call = task->call_for(index, device);
      if (std::exchange(task->has_been_tried, true) && call.result) call.result->resize(0);
      may_rerun = !writes_a_buffer(call);
      attempt = device.try_submit(Task<void>(std::move(call)));
    }
  } catch (...) {
    failure = detail::current_failure("pool");
  }
  guard.lock();

  if (!attempt && (failure || task->stop_requested || task->is_withdrawn))
    return end_attempt(*task, failure ? failure : cancellation(), {}, guard);
  if (!attempt) {
    // Other users have filled the device's queue, and blocking on it would leave the other devices idle.
    deferred_.push_back(task);
    if (deferred_.size() == 1) supervisor_wakeup_.notify_one();
    return;
  }
  task->attempt = attempt->erased();
  task->may_rerun = may_rerun;
  const bool stop_requested = task->stop_requested;
  guard.unlock();
  if (stop_requested) attempt->cancel();
  attempt->erased()->on_end([self = shared_from_this(), task] {
    Guard relocked(self->mutex_);
    const std::shared_ptr<detail::EventState> ended = task->attempt;
    self->end_attempt(*task, ended->failure(), ended->times(), relocked);
    self->dispatch(relocked);
  });
  guard.lock();
}

void Router::end_attempt(PoolTask& task, detail::FailurePtr failure, const TaskTimes& times, Guard& guard) {
  const std::size_t index = *task.member;
  Member& member = members_[index];
  member.tasks.back()->position = task.position;
  member.tasks[task.position] = member.tasks.back();
  member.tasks.pop_back();

  const Clock::time_point now = Clock::now();
  const Clock::duration busy = times.copying + times.running;
  double core_seconds = seconds_in(busy) * times.threads;
  double latency = 0;
  if (member.info.is_remote) {
    // The times of tiny tasks are mostly noise, so their messages count too. Even a nearby server gets enough of them
    // to fill its packets.
    constexpr double message_seconds = 5e-6;
    constexpr double min_latency_seconds = 5e-4;
    core_seconds += message_seconds;
    latency = std::max(seconds_in(now - task.dispatched - times.queued - busy), min_latency_seconds);
  }
  balancer_.finished({&task, index}, failure ? 0 : core_seconds, latency);
  if (!failure) {
    member.last_progress = now;
    member.next_stall = std::chrono::seconds(1);
    balancer_.set_stalled(index, false);
  }
  const bool tries_again = failure && record_failure(task, failure, times.threads > 0) && !task.stop_requested;
  task.attempt = nullptr;
  task.member.reset();
  task.is_withdrawn = false;
  if (tries_again) return balancer_.submitted(task);
  task.times() = times;
  complete(task, std::move(failure), guard);
}

bool Router::record_failure(PoolTask& task, const detail::FailurePtr& failure, bool has_run) {
  Member& member = members_[*task.member];
  if (failure->code == ErrorCode::device_lost) {
    mark_lost(*task.member, failure);
    // The limit on attempts guards against a task that crashes devices, so only a loss that it may have caused counts.
    const std::string server = server_of(member.info);
    if (task.attempt && (server.empty() || server != std::exchange(task.lost_server, server))) ++task.losses;
    return task.may_rerun && task.losses < Pool::max_attempts;
  }
  if (failure->code == ErrorCode::cancelled && task.is_withdrawn && !has_run) {
    if (!balancer_.is_stalled(*task.member)) {
      member.stalled_until = Clock::now() + member.next_stall;
      member.next_stall = std::min<Clock::duration>(2 * member.next_stall, std::chrono::seconds(32));
    }
    balancer_.set_stalled(*task.member, true);
    return true;
  }
  // A device may lack the memory, the threads or the kernel that another has.
  const bool is_refusal =
      failure->code == ErrorCode::out_of_memory || (failure->code == ErrorCode::invalid_argument && !has_run);
  if (!is_refusal || !task.may_rerun) return false;
  member.has_refused = true;
  task.refused_by.push_back(*task.member);
  if (member.info.memory_bytes >= task.refusal_memory_bytes) {
    task.refusal = failure;
    task.refusal_memory_bytes = member.info.memory_bytes;
  }
  return true;
}

void Router::mark_lost(std::size_t member, const detail::FailurePtr& failure) {
  last_loss_ = failure;
  if (balancer_.is_lost(member)) return;
  balancer_.lost(member);
  // The loss of the last device needs no note, because the tasks then fail with it.
  bool goes_on = false;
  for (std::size_t other = 0; other < members_.size(); ++other)
    goes_on = goes_on || (!balancer_.is_lost(other) && !members_[other].device.erased()->loss());
  if (!goes_on) return;
  const std::string& name = members_[member].info.name;
  notes_.push_back(failure->message.starts_with(name)
                       ? fmt::format("{}; the pool goes on without it", failure->message)
                       : fmt::format("{} is lost: {}; the pool goes on without it", name, failure->message));
  wake_supervisor();
}

bool Router::cancel(PoolTask& task) {
  Guard guard(mutex_);
  if (task.ended()) return false;
  if (!task.member) {
    if (task.unfinished_events == 0 && !task.awaits_data) balancer_.cancelled(task);
    complete(task, cancellation(), guard);
    return true;
  }
  task.stop_requested = true;
  const std::shared_ptr<detail::EventState> attempt = task.attempt;
  guard.unlock();
  return attempt && attempt->cancel();
}

void Router::complete(PoolTask& task, detail::FailurePtr failure, Guard& guard) {
  const std::shared_ptr<PoolTask> keep_alive = std::move(task.self);
  TaskTimes& times = task.times();
  times.queued = Clock::now() - task.submitted - times.copying - times.running;
  task.mark_ended(std::move(failure));
  --unfinished_;
  host_bytes_ -= task.host_bytes;
  ++in_callbacks_;
  if (blocked_submitters_ > 0 &&
      (unfinished_ < balancer_.capacity() * 3 / 4 || task.host_bytes > max_host_bytes / 1024))
    capacity_freed_.notify_all();
  guard.unlock();

  task.notify();
  // If this is running inside a callback, the user's callbacks are deferred until that one returns. Registering the
  // cleanup as one more callback makes it run after theirs.
  task.on_end([self = shared_from_this(), keep_alive] {
    keep_alive->payload = {};
    const std::scoped_lock relocked(self->mutex_);
    if (--self->in_callbacks_ + self->unfinished_ > 0) return;
    self->became_idle_.notify_all();
    if (self->closing_) self->wake_supervisor();
  });
  guard.lock();
}

void Router::wait_until_idle() {
  Guard guard(mutex_);
  became_idle_.wait(guard, [this] { return unfinished_ + in_callbacks_ == 0; });
}

}  // namespace yoke::pool
