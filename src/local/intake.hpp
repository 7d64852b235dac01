#pragma once

#include <atomic>
#include <cstddef>

#include "core/waiting.hpp"

namespace yoke::local {

struct LocalTask;

/// The way in: a bound on unfinished tasks, and a lock-free list of new ones. Submitters touch nothing else, so the
/// scheduler's state stays in the cache of the worker that runs it.
class Intake {
 public:
  Intake(std::size_t max_tasks, std::size_t max_bytes) : limit_{max_tasks, max_bytes} {}

  bool try_enter(std::size_t bytes);
  void enter(std::size_t bytes);
  /// Enters a task that is bounded elsewhere, and carries no bytes that count here.
  void enter_regardless();
  /// Calls must be under one lock; follow them with `wake_submitters` outside it.
  void leave(std::size_t bytes);
  void wake_submitters();
  void wait_until_empty();
  std::size_t tasks();
  /// Starts to fetch what `leave` needs.
  void prepare_to_leave() const { detail::prefetch_to_write(&left_, sizeof left_); }

  /// Says whether a worker is watching, and so will see the task.
  bool push(LocalTask& task);
  /// Null if there is none. It may be taken at any moment.
  const LocalTask* newest_arrival() const { return door_.newest.load(); }
  /// Linked by `next`, oldest first.
  LocalTask* take_arrivals();

  /// A watcher must check for arrivals after it stops.
  void start_watching() { ++door_.watchers; }
  void stop_watching() { --door_.watchers; }

 private:
  struct Load {
    std::size_t tasks = 0;
    std::size_t bytes = 0;
  };

  // Each side counts on cache lines of its own, and submitters read the other only when the queue seems full.
  struct alignas(2 * detail::cache_line_bytes) Entered {
    detail::SpinLock lock;
    Load total;
    Load known_left;
  };
  struct alignas(2 * detail::cache_line_bytes) Left {
    std::atomic<std::size_t> tasks{0};
    std::atomic<std::size_t> bytes{0};
    /// Submitters that found the queue full sleep on the first bell until this many tasks have left.
    std::atomic<std::size_t> tasks_for_relief{0};
    detail::EventCount relief;
    detail::EventCount task_left;
  };
  struct alignas(2 * detail::cache_line_bytes) Door {
    std::atomic<LocalTask*> newest{nullptr};
    std::atomic<unsigned> watchers{0};
  };

  Entered entered_;
  Left left_;
  Door door_;
  Load limit_;
};

}  // namespace yoke::local
