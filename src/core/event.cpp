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
  const bool endless = timeout > std::chrono::years(100);
  return state_->wait_until(endless ? Clock::time_point::max() : Clock::now() + timeout);
}

Event Event::then(std::function<void(const Event&)> callback) const {
  auto followed = std::make_shared<detail::EventState>();
  // The cycle through `self` ends with the task, and every task ends.
  usable(state_).on_end([self = *this, callback = std::move(callback), followed] {
    detail::FailurePtr failure;
    try {
      callback(self);
    } catch (...) {
      failure = detail::current_failure("callback");
    }
    followed->end(std::move(failure));
  });
  return Event(std::move(followed));
}

bool Event::cancel() const { return usable(state_).cancel(); }

TaskTimes Event::times() const {
  if (!ready()) throw InvalidOperation("a task has no times until it has ended");
  return state_->times();
}

}  // namespace yoke
