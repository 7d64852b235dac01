// Implements `Router`. A pool's task is submitted to a device once per attempt, but the user sees a single event.

#include "pool/router.hpp"

#include <algorithm>

#include "core/backend.hpp"

namespace yoke::pool {
namespace {

std::vector<Balancer::Member> describe(const std::vector<Pool::Member>& members) {
  std::vector<Balancer::Member> described(members.size());
  std::ranges::transform(members, described.begin(), [](const Pool::Member& member) {
    const DeviceInfo info = member.device.info();
    return Balancer::Member{info.threads, member.weight, info.kind == DeviceKind::cuda};
  });
  return described;
}

bool writes_a_buffer(const detail::Call& call) {
  return std::ranges::any_of(call.signature.parameters, [](const detail::Parameter& parameter) {
    return parameter.role == detail::Role::out || parameter.role == detail::Role::in_out;
  });
}

/// Returns the address of the device's server, or "" for a local device. The devices of one server are lost together.
std::string server_of(const Device& device) {
  const std::string name = device.info().name;
  return device.erased()->exportable() ? "" : name.substr(0, name.rfind('#'));
}

detail::FailurePtr cancellation() { return detail::make_failure(ErrorCode::cancelled, "cancelled in the pool"); }

}  // namespace

/// One task of a pool, across all its attempts. The router's mutex guards its mutable fields.
struct Router::PoolTask final : detail::EventState, scheduler::Job {
  bool cancel() override {
    const std::shared_ptr<Router> owner = router.lock();
    return owner && owner->cancel(*this);
  }

  std::weak_ptr<Router> router;
  std::shared_ptr<PoolTask> self;  // keeps the task alive until it completes
  MakeCall make;
  std::shared_ptr<detail::ResultStorage> result;
  detail::Clock::time_point submitted = detail::Clock::now();

  std::optional<std::size_t> member;  // empty while it waits in the balancer
  std::optional<Event> attempt;
  unsigned attempts = 0;
  std::string lost_server;  // the last server that was lost while it had this task
  bool may_rerun = true;
  bool stop_requested = false;
};

Router::Router(const std::vector<Pool::Member>& members) : balancer_(describe(members)) {
  for (const Pool::Member& member : members) devices_.push_back(member.device);
}

std::shared_ptr<detail::EventState> Router::submit(Pool::Work work, MakeCall make,
                                                   std::shared_ptr<detail::ResultStorage> result) {
  auto task = std::make_shared<PoolTask>();
  task->router = weak_from_this();
  task->demand.work = work.on_cpu;
  task->demand.gpu_work_factor = work.on_gpu / work.on_cpu;
  task->make = std::move(make);
  task->result = std::move(result);

  std::unique_lock guard(mutex_);
  if (unfinished_ >= balancer_.capacity()) detail::NonBlockingScope::check_may_block("submitting to a full pool");
  capacity_freed_.wait(guard, [&] { return unfinished_ < balancer_.capacity(); });
  ++unfinished_;
  task->self = task;
  balancer_.submitted(*task);
  state_changed_.notify_one();
  return task;
}

void Router::run() {
  const detail::NonBlockingScope scope;
  // Other users may have filled a device's queue, and blocking on it would leave the other devices idle. So a refused
  // task stays in this list and is retried.
  std::vector<std::shared_ptr<PoolTask>> to_dispatch;
  std::unique_lock guard(mutex_);
  while (!closing_ || unfinished_ + in_callbacks_ > 0) {
    if (scheduler::Job* unrunnable = balancer_.take_unrunnable()) {
      complete(static_cast<PoolTask&>(*unrunnable), last_loss_, guard);
      guard.lock();
      continue;
    }
    const std::size_t refused_before = to_dispatch.size();
    while (const std::optional<Balancer::Assignment> assignment = balancer_.next()) {
      to_dispatch.push_back(static_cast<PoolTask*>(assignment->job)->self);
      to_dispatch.back()->member = assignment->member;
    }
    if (to_dispatch.empty()) {
      state_changed_.wait(guard);
      continue;
    }
    if (to_dispatch.size() == refused_before) state_changed_.wait_for(guard, std::chrono::milliseconds(1));
    guard.unlock();
    std::erase_if(to_dispatch, [this](const std::shared_ptr<PoolTask>& task) { return try_dispatch(task); });
    guard.lock();
  }
}

bool Router::try_dispatch(const std::shared_ptr<PoolTask>& task) {
  if (detail::FailurePtr loss = devices_[*task->member].erased()->loss()) {
    attempt_ended(task, std::move(loss), {});
    return true;
  }
  std::optional<Event> attempt;
  bool may_rerun = true;
  try {
    detail::Call call = task->make(*task->member);
    call.result = task->result;
    may_rerun = !writes_a_buffer(call);
    attempt = devices_[*task->member].try_submit(Task<void>(std::move(call)));
  } catch (...) {
    attempt_ended(task, detail::current_failure("pool"), {});
    return true;
  }
  std::unique_lock guard(mutex_);
  const bool stop_requested = task->stop_requested;
  task->attempt = attempt;
  if (attempt) task->may_rerun = may_rerun;
  guard.unlock();

  if (!attempt) {
    if (stop_requested) attempt_ended(task, cancellation(), {});
    return stop_requested;
  }
  if (stop_requested) attempt->cancel();
  attempt->then([self = shared_from_this(), task](const Event& ended) {
    self->attempt_ended(task, ended.erased()->failure(), ended.times());
  });
  return true;
}

void Router::attempt_ended(const std::shared_ptr<PoolTask>& task, detail::FailurePtr failure, const TaskTimes& times) {
  const std::chrono::duration<double> busy = times.copying + times.running;
  std::unique_lock guard(mutex_);
  const std::size_t member = *task->member;
  balancer_.finished({task.get(), member}, failure ? 0 : busy.count() * times.threads);
  const bool was_dispatched = std::exchange(task->attempt, std::nullopt).has_value();
  state_changed_.notify_one();

  if (failure && failure->code == ErrorCode::device_lost) {
    balancer_.lost(member);
    last_loss_ = failure;
    // The limit on attempts guards against a task that crashes devices, so only a loss that it may have caused counts.
    const std::string server = server_of(devices_[member]);
    if (was_dispatched && (server.empty() || server != std::exchange(task->lost_server, server))) ++task->attempts;
    if (task->may_rerun && !task->stop_requested && task->attempts < Pool::max_attempts) {
      task->member.reset();
      balancer_.submitted(*task);
      return;
    }
  }
  task->times() = times;
  complete(*task, std::move(failure), guard);
}

bool Router::cancel(PoolTask& task) {
  std::unique_lock guard(mutex_);
  if (task.ended()) return false;
  if (!task.member) {
    balancer_.cancelled(task);
    complete(task, cancellation(), guard);
    return true;
  }
  task.stop_requested = true;
  const std::optional<Event> attempt = task.attempt;
  guard.unlock();
  return attempt && attempt->cancel();
}

void Router::complete(PoolTask& task, detail::FailurePtr failure, std::unique_lock<std::mutex>& guard) {
  const std::shared_ptr<PoolTask> keep_alive = std::move(task.self);
  TaskTimes& times = task.times();
  times.queued = detail::Clock::now() - task.submitted - times.copying - times.running;
  task.mark_ended(std::move(failure));
  --unfinished_;
  ++in_callbacks_;
  capacity_freed_.notify_one();
  guard.unlock();

  task.notify();
  // If this is running inside a callback, the user's callbacks are deferred until that one returns. Registering the
  // cleanup as one more callback makes it run after theirs.
  task.on_end([self = shared_from_this(), keep_alive] {
    keep_alive->make = nullptr;
    keep_alive->result = nullptr;
    const std::scoped_lock relocked(self->mutex_);
    if (--self->in_callbacks_ == 0 && self->closing_) self->state_changed_.notify_one();
  });
}

void Router::close() {
  const std::scoped_lock guard(mutex_);
  closing_ = true;
  state_changed_.notify_one();
}

}  // namespace yoke::pool
