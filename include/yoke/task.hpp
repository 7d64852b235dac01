#pragma once

#include <functional>
#include <utility>

#include "yoke/detail/erased.hpp"
#include "yoke/event.hpp"
#include "yoke/export.h"
#include "yoke/plan.hpp"

namespace yoke {

/// A kernel with its arguments and options, ready to submit. `R` is the result type: `void` or a vector.
///
/// Copies share their host data, so one task can be submitted many times.
template <class R>
class [[nodiscard]] Task {
 public:
  explicit Task(detail::Call&& call) : call_(std::move(call)) {}

  /// Runs the task on exactly `count` threads, which start together. By default the scheduler chooses the number.
  Task threads(unsigned count) && {
    call_.threads = count;
    return std::move(*this);
  }

  /// Sets the priority. A task starts before waiting tasks of lower priority. The default is 0.
  Task priority(int level) && {
    call_.priority = level;
    return std::move(*this);
  }

  /// Makes the task wait for `event`, which may belong to any stream or device. If that event fails, so does the task.
  Task after(const Event& event) && {
    call_.after.push_back(event.erased());
    return std::move(*this);
  }

  detail::Call&& erased() && { return std::move(call_); }

 private:
  detail::Call call_;
};

/// Returns a task that runs `body` with the resources of `plan`, without a registered kernel. Only a CPU device in this
/// process can run it.
YOKE_API Task<void> closure(std::function<void(Team&)> body, const Plan& plan = {});

}  // namespace yoke
