#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "yoke/event.hpp"
#include "yoke/export.h"

namespace yoke {

/// Lets the caller of a long run stop it and follow its progress.
struct YOKE_API Control {
  /// Throws `Cancelled` if a stop has been requested, and otherwise calls `on_progress`.
  void check() const;
  /// Like `yoke::wait_any`, but calls `check` at the start and then forty times a second.
  std::size_t wait_any(std::span<const Event> events) const;

  std::stop_token stop;
  /// Is called on the thread that started the run. It may throw to end the run.
  std::function<void()> on_progress;
};

}  // namespace yoke
