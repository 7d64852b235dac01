#include "core/event_state.hpp"

#include <deque>
#include <mutex>

namespace yoke::detail {
namespace {

/// Runs the callbacks without recursion. A callback may complete another event, whose callback completes a third, and
/// so on without bound. Nested calls therefore only queue their callbacks, and the outermost call runs them all.
void run_callbacks(std::vector<std::function<void()>> callbacks) {
  thread_local std::deque<std::function<void()>>* running = nullptr;
  std::deque<std::function<void()>> own;
  const bool outermost = running == nullptr;
  if (outermost) running = &own;
  for (std::function<void()>& callback : callbacks) running->push_back(std::move(callback));
  if (!outermost) return;

  const NonBlockingScope scope;
  for (; !own.empty(); own.pop_front()) own.front()();
  running = nullptr;
}

}  // namespace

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
    const bool in_time = source ? source->watch_until(done) : spin_until(done);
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
