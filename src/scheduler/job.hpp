#pragma once

#include <cstddef>
#include <cstdint>

#include "core/saturating.hpp"
#include "scheduler/placement.hpp"

namespace yoke::scheduler {

struct TenantState;

/// The resources that a job asks for, and what decides its position in the queue.
struct Demand {
  double work = 0;
  int priority = 0;
  unsigned min_threads = 1;
  unsigned max_threads = 1;
  unsigned preferred_core = no_core;
  std::size_t memory_bytes = 0;
  std::size_t memory_bytes_per_thread = 0;
  double gpu_work_factor = 1;  ///< How many times `work` a pool's task costs on a GPU.

  /// Returns the memory that the job needs when it runs on `threads` threads.
  std::size_t bytes_on(unsigned threads) const {
    return detail::saturating_add(memory_bytes, detail::saturating_multiply(memory_bytes_per_thread, threads));
  }
  std::size_t min_bytes() const { return bytes_on(min_threads); }
};

/// What the scheduler queues: a task whose dependencies have completed, or a request for a buffer. The caller owns the
/// job, and must not move or destroy it while the scheduler refers to it.
struct Job {
  struct Links {
    Job* previous = nullptr;
    Job* next = nullptr;
  };

  Demand demand;
  TenantState* tenant = nullptr;  ///< Null for a job of the process that owns the device.
  /// The job's position in the order of submission. A task can depend only on earlier tasks, even across devices.
  std::uint64_t serial = 0;

  // The scheduler sets these when it launches the task.
  unsigned leader = no_core;  ///< The first core of the task's team.
  unsigned threads = 0;

  // The waiting list's bookkeeping.
  std::uint64_t arrival = 0;
  Links by_age;
  Links in_order;
  unsigned times_overtaken = 0;
  bool listed_in_order = false;

  bool is_buffer = false;
  bool is_suspended = false;  ///< Whether the task has given up its cores for now.
};

}  // namespace yoke::scheduler
