#include "yoke/event.hpp"

#include <algorithm>

#include "core/event_state.hpp"

namespace yoke {
namespace {

detail::EventState& usable(const std::shared_ptr<detail::EventState>& state) {
  if (!state) throw InvalidOperation("this event has been moved from");
  state->fork_guard.check();
  return *state;
}

detail::Clock::time_point deadline_after(std::chrono::nanoseconds timeout) {
  return timeout > std::chrono::years(100) ? detail::Clock::time_point::max() : detail::Clock::now() + timeout;
}

}  // namespace

bool Event::ready() const { return usable(state_).ended(); }

void Event::wait() const {
  wait_for(std::chrono::nanoseconds::max());
  if (state_->failure()) detail::raise(*state_->failure());
}

bool Event::wait_for(std::chrono::nanoseconds timeout) const {
  if (ready() || timeout.count() <= 0) return ready();
  detail::NonBlockingScope::check_may_block("waiting for an event");
  return state_->wait_until(deadline_after(timeout));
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

std::optional<std::size_t> detail::wait_any(std::span<const Event> events, std::chrono::nanoseconds timeout) {
  if (events.empty()) throw InvalidArgument("wait_any needs at least one event");
  if (events.size() == 1) return events[0].wait_for(timeout) ? std::optional<std::size_t>(0) : std::nullopt;
  auto found = events.end();
  const auto find_ready = [&] { return (found = std::ranges::find_if(events, &Event::ready)) != events.end(); };
  if (!find_ready()) {
    NonBlockingScope::check_may_block("waiting for an event");
    const auto waiter = std::make_shared<EventCount>();
    for (const Event& event : events) event.erased()->add_waiter(waiter);
    waiter->sleep_until(find_ready, deadline_after(timeout));
    for (const Event& event : events) event.erased()->remove_waiter(waiter);
  }
  return found == events.end() ? std::nullopt : std::optional<std::size_t>(found - events.begin());
}

}  // namespace yoke
