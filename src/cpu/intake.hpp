#pragma once

#include <atomic>
#include <cstddef>

#include "core/waiting.hpp"

namespace yoke::cpu {

struct CpuTask;

/// The way in: a bound on unfinished tasks, and a lock-free list of new ones. Submitters touch nothing else, so the
/// scheduler's state stays in the cache of the worker that runs it.
class Intake {
 public:
  Intake(std::size_t max_tasks, std::size_t max_bytes) : max_tasks_(max_tasks), max_bytes_(max_bytes) {}

  bool try_enter(std::size_t bytes);
  void enter(std::size_t bytes);
  /// Safe under a lock; follow it with `wake_submitters` outside.
  void leave(std::size_t bytes);
  void wake_submitters();
  void wait_until_empty();
  std::size_t tasks() const { return tasks_; }

  /// Says whether a worker is watching, and so will see the task.
  bool push(CpuTask& task);
  bool has_arrivals() const { return newest_.load() != nullptr; }
  /// Linked by `next`, oldest first.
  CpuTask* take_arrivals();

  /// A watcher must check `has_arrivals` after it stops.
  void start_watching() { ++watchers_; }
  void stop_watching() { --watchers_; }

 private:
  bool half_empty() const { return tasks_ <= max_tasks_ / 2 && bytes_ <= max_bytes_ / 2; }

  // One cache line, so that a submission moves one line between cores.
  alignas(detail::cache_line_bytes) std::atomic<CpuTask*> newest_{nullptr};
  std::atomic<std::size_t> tasks_{0};
  std::atomic<std::size_t> bytes_{0};
  std::atomic<unsigned> watchers_{0};
  detail::Bell became_half_empty_;
  detail::Bell task_left_;
  std::size_t max_tasks_;
  std::size_t max_bytes_;
};

}  // namespace yoke::cpu
