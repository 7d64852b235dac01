#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/waiting.hpp"

namespace yoke::local {

class Dispatcher;
struct LocalTask;
class Worker;

/// Lets a running task give its cores to other clients, at the points where it checks for cancellation. It lives on the
/// stack of the task's leader.
///
/// The first member to find that the task should give way suspends it. The others sleep when they reach such a point,
/// or a barrier.
class Preemption {
 public:
  Preemption(LocalTask& task, std::span<const unsigned> cores, detail::Clock::time_point started);

  /// Any member may call this. It returns at once unless another client is waiting for cores.
  void give_way_if_due();

  /// Returns the cores on which the task started.
  std::span<const unsigned> first_cores() const { return saved_cores_.empty() ? first_cores_ : saved_cores_; }

 private:
  friend class Dispatcher;

  void sleep_while_suspended(detail::Clock::time_point now);

  LocalTask& task_;
  std::span<const unsigned> first_cores_;  // valid only until the task is first suspended
  std::vector<unsigned> saved_cores_;
  std::atomic<detail::Clock::time_point> next_check_;
  /// When the task was suspended. It is the clock's epoch while the task has cores.
  std::atomic<detail::Clock::time_point> suspended_at_;
  detail::EventCount wakeup_;
  /// The task's workers while it is suspended. The dispatcher's lock guards the list.
  std::vector<Worker*> workers_;
};

}  // namespace yoke::local
