#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "core/failure.hpp"
#include "core/fork.hpp"
#include "core/poller.hpp"
#include "core/waiting.hpp"
#include "yoke/event.hpp"

namespace yoke::detail {

/// The state that all copies of an `Event` share. An event completes in two steps, `mark_ended` and then `notify`, so
/// that a device can take the first step while it holds its own lock.
class EventState {
 public:
  virtual ~EventState() = default;

  /// Makes the completion visible to other threads. Call it once. The caller may hold locks.
  void mark_ended(FailurePtr failure) {
    failure_ = std::move(failure);
    ended_.store(true);
  }
  /// Wakes the waiters and runs the callbacks. Call it after `mark_ended`, with no lock held.
  void notify();

  /// Completes the event by taking both steps.
  void end(FailurePtr failure) {
    mark_ended(std::move(failure));
    notify();
  }

  bool ended() const { return ended_.load(); }
  /// Waits for completion. Returns false if the deadline passes first.
  bool wait_until(Clock::time_point deadline);
  /// Runs `callback` on completion, or right away if the event is already complete. `callback` must not throw.
  void on_end(std::function<void()> callback);
  virtual bool cancel() { return false; }
  /// Cancels the task unless it has started. It never blocks; the event shows what happened.
  virtual void withdraw() {}

  /// Makes the completion notify `waiter`, until `remove_waiter` is called.
  void add_waiter(const std::shared_ptr<EventCount>& waiter);
  void remove_waiter(const std::shared_ptr<EventCount>& waiter);

  /// The failure and the times are valid only once the event has completed.
  const FailurePtr& failure() const { return failure_; }
  TaskTimes& times() { return times_; }

  ForkGuard fork_guard;

 protected:
  /// Returns the connection that a waiter can poll to learn of the completion sooner, or null.
  virtual std::shared_ptr<Poller> poller() const { return nullptr; }
  /// If the caller holds this lock and finds the event incomplete, `notify` cannot return until the lock is released.
  SpinLock& notify_lock() { return lock_; }

 private:
  std::atomic<bool> ended_{false};
  FailurePtr failure_;
  // Waiters poll the cache line above, so the times, which a worker writes before completion, start a new line.
  alignas(cache_line_bytes) TaskTimes times_;
  EventCount wakeup_;
  SpinLock lock_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace yoke::detail
