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

/// What the copies of an `Event` share. It ends in two steps, so that a device can order the first under its own lock.
class EventState {
 public:
  virtual ~EventState() = default;

  /// Makes the end visible. Call it once; locks may be held.
  void mark_ended(FailurePtr failure) {
    failure_ = std::move(failure);
    ended_.store(true);
  }
  /// Then wakes the waiters and runs the callbacks. No lock may be held.
  void notify();

  /// Both steps.
  void end(FailurePtr failure) {
    mark_ended(std::move(failure));
    notify();
  }

  bool ended() const { return ended_.load(); }
  bool wait_until(Clock::time_point deadline);
  /// `callback` must not throw.
  void on_end(std::function<void()> callback);
  virtual bool cancel() { return false; }

  /// Valid once ended.
  const FailurePtr& failure() const { return failure_; }
  TaskTimes& times() { return times_; }

  ForkGuard fork_guard;

 protected:
  /// What a waiter can read to learn of the end sooner.
  virtual std::shared_ptr<Poller> poller() const { return nullptr; }
  /// While this is held and the event has not ended, `notify` cannot have returned.
  SpinLock& notify_lock() { return lock_; }

 private:
  std::atomic<bool> ended_{false};
  FailurePtr failure_;
  // Waiters poll the line above, so what a worker writes before the end lies on another.
  alignas(cache_line_bytes) TaskTimes times_;
  EventCount bell_;
  SpinLock lock_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace yoke::detail
