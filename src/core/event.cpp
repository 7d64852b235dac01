#include "yoke/event.hpp"

#include "core/event_state.hpp"

namespace yoke {
namespace {

detail::EventState& usable(const std::shared_ptr<detail::EventState>& state) {
  if (!state) throw InvalidOperation("this event has been moved from");
  state->fork_guard.check();
  return *state;
}

}  // namespace

bool Event::ready() const { return usable(state_).ended(); }

void Event::wait() const {
  wait_for(std::chrono::nanoseconds::max());
  if (state_->failure()) detail::raise(*state_->failure());
}

bool Event::wait_for(std::chrono::nanoseconds timeout) const {
  using detail::Clock;
  if (ready() || timeout.count() <= 0) return ready();
  detail::NonBlockingScope::check_may_block("waiting for an event");
  const bool no_deadline = timeout > std::chrono::years(100);
  return state_->wait_until(no_deadline ? Clock::time_point::max() : Clock::now() + timeout);
}

Event Event::then(std::function<void(const Event&)> callback) const {
  auto callback_done = std::make_shared<detail::EventState>();
  // Capturing `self` makes a reference cycle. The cycle is broken when the task completes, which every task does.
  usable(state_).on_end([self = *this, callback = std::move(callback), callback_done] {
    detail::FailurePtr failure;
    try {
      callback(self);
    } catch (...) {
      failure = detail::current_failure("callback");
    }
    callback_done->end(std::move(failure));
  });
  return Event(std::move(callback_done));
}

bool Event::cancel() const { return usable(state_).cancel(); }

TaskTimes Event::times() const {
  if (!ready()) throw InvalidOperation("a task has no times until it has ended");
  return state_->times();
}

}  // namespace yoke
