#include "yoke/control.hpp"

namespace yoke {

void Control::check() const {
  if (stop.stop_requested()) throw Cancelled("the run was stopped on request");
  if (on_progress) on_progress();
}

std::size_t Control::wait_any(std::span<const Event> events) const {
  const bool has_checks = stop.stop_possible() || on_progress;
  const std::chrono::nanoseconds period = has_checks ? std::chrono::milliseconds(25) : std::chrono::nanoseconds::max();
  while (true) {
    check();
    if (const std::optional<std::size_t> index = detail::wait_any(events, period)) return *index;
  }
}

}  // namespace yoke
