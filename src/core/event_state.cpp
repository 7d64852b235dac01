#include "core/event_state.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <utility>

namespace yoke::detail {
namespace {

/// Runs the callbacks without recursion. A callback may complete another event, whose callback completes a third, and
/// so on without bound. Nested calls therefore only queue their callbacks, and the outermost call runs them all.
void run_callbacks(std::vector<std::function<void()>> callbacks) {
  thread_local std::vector<std::function<void()>>* deferred = nullptr;
  if (deferred) {
    std::ranges::move(callbacks, std::back_inserter(*deferred));
    return;
  }
  const NonBlockingScope scope;
  std::vector<std::function<void()>> later;
  deferred = &later;
  while (!callbacks.empty()) {
    for (std::function<void()>& callback : callbacks) std::exchange(callback, nullptr)();
    callbacks = std::exchange(later, {});
  }
  deferred = nullptr;
}

/// The callback that `add_waiter` registers.
struct WakeWaiter {
  void operator()() const { waiter->notify_all(); }

  std::shared_ptr<EventCount> waiter;
};

}  // namespace

void EventState::add_waiter(const std::shared_ptr<EventCount>& waiter) { on_end(WakeWaiter{waiter}); }

void EventState::remove_waiter(const std::shared_ptr<EventCount>& waiter) {
  const std::scoped_lock guard(lock_);
  std::erase_if(callbacks_, [&](const std::function<void()>& callback) {
    const auto* wake = callback.target<WakeWaiter>();
    return wake != nullptr && wake->waiter == waiter;
  });
}

void EventState::notify() {
  wakeup_.notify_all();
  std::vector<std::function<void()>> callbacks;
  {
    const std::scoped_lock guard(lock_);
    callbacks.swap(callbacks_);
  }
  if (!callbacks.empty()) run_callbacks(std::move(callbacks));
}

bool EventState::wait_until(Clock::time_point deadline) {
  const auto done = [this] { return ended(); };
  if (done()) return true;
  if (begin_host_spin()) {
    const std::shared_ptr<Poller> source = poller();
    const bool in_time = source ? source->watch_until(done) : spin_if_it_has_paid(done);
    end_host_spin();
    if (in_time) return true;
  }
  return wakeup_.sleep_until(done, deadline);
}

void EventState::on_end(std::function<void()> callback) {
  {
    const std::scoped_lock guard(lock_);
    if (!ended()) {
      callbacks_.push_back(std::move(callback));
      return;
    }
  }
  run_callbacks({std::move(callback)});
}

}  // namespace yoke::detail
