#pragma once

#include <functional>
#include <utility>

#include "yoke/detail/erased.hpp"
#include "yoke/event.hpp"
#include "yoke/export.h"
#include "yoke/plan.hpp"

namespace yoke {

/// A kernel with its arguments and options, ready to submit. `R` is what it returns: `void` or a vector.
///
/// Copies share their host data, so one task can be submitted many times.
template <class R>
class [[nodiscard]] Task {
 public:
  explicit Task(detail::Call&& call) : call_(std::move(call)) {}

  /// Runs on exactly `count` threads, which start together, instead of as many as the scheduler sees fit.
  Task threads(unsigned count) && {
    call_.threads = count;
    return std::move(*this);
  }

  /// Goes before waiting tasks of lower priority. The default is 0.
  Task priority(int level) && {
    call_.priority = level;
    return std::move(*this);
  }

  /// Starts after `event`, of any stream or device, and fails if that does.
  Task after(const Event& event) && {
    call_.after.push_back(event.erased());
    return std::move(*this);
  }

  detail::Call&& erased() && { return std::move(call_); }

 private:
  detail::Call call_;
};

/// A task that runs `body`. Only a device in this process takes one.
YOKE_API Task<void> closure(std::function<void(Team&)> body, const Plan& plan = {});

}  // namespace yoke
