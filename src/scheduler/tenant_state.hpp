#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>

#include "scheduler/waiting_list.hpp"

namespace yoke::scheduler {

/// Prevents starvation. Once a tenant's oldest task, or its first in order, has been overtaken this many times, the
/// tenant's other tasks wait for it.
inline constexpr unsigned max_overtakes = 16;

/// The memory budget of a device or a tenant, and how it is used, in bytes. `used()` never exceeds `budget`.
struct MemoryBudget {
  std::size_t budget = 0;
  std::size_t held = 0;      ///< Buffers that still have a handle. Only the client can release these.
  std::size_t draining = 0;  ///< Dropped buffers that unfinished tasks still use.
  std::size_t reserved = 0;  ///< The inputs, scratch and results of running tasks.
  std::size_t peak = 0;

  std::size_t used() const { return held + draining + reserved; }
  std::size_t free() const { return budget - used(); }
  /// Returns whether `bytes` do not fit now, but will once the running tasks complete.
  bool fits_after_running_tasks(std::size_t bytes) const { return bytes > free() && bytes <= free() + reserved; }

  /// Adds `bytes` to one of the three uses.
  void take(std::size_t MemoryBudget::*use, std::size_t bytes) {
    this->*use += bytes;
    peak = std::max(peak, used());
  }
};

/// The scheduler's state for one tenant (a client of the device): its quota, what it holds and what it waits for. The
/// caller owns it and sets `paused` and `has_left`; only the scheduler changes the rest.
struct TenantState {
  TenantState(Policy policy, unsigned cores, std::size_t memory_bytes)
      : waiting(policy), max_cores(cores), memory{.budget = memory_bytes} {}

  bool active() const { return running > 0 || !waiting.empty(); }
  /// Returns whether the tenant could start a task. It starts none while a buffer request waits for running tasks to
  /// complete, because new tasks would take that memory.
  bool wants_cores() const {
    return !waiting.empty() && !paused && cores_held < max_cores &&
           (buffer_requests.empty() || !memory.fits_after_running_tasks(buffer_requests.front()->demand.memory_bytes));
  }
  /// Returns the task that the tenant should start next: its oldest if that is overdue, or else the first in order.
  const Job& due_task() const {
    return waiting.oldest().times_overtaken >= max_overtakes ? waiting.oldest() : waiting.first();
  }

  WaitingList waiting;
  std::size_t running = 0;  ///< Includes the suspended tasks.
  std::size_t suspended = 0;
  double running_work = 0;
  unsigned cores_held = 0;
  unsigned max_cores;
  bool paused = false;
  /// Set once the client has gone. Its remaining buffers are those that other clients share.
  bool has_left = false;
  /// Set if the tenant gave up its last turn, because waiting for other tenants' tasks would not let its own start.
  bool skipped_turn = false;
  std::deque<Job*> buffer_requests;
  MemoryBudget memory;
  /// The serial numbers of the tenant's tasks that wait for an event outside the device.
  std::multiset<std::uint64_t> external_waits;

  // The fair-share queue's bookkeeping.
  bool in_fair_queue = false;
  double virtual_runtime = 0;  ///< In core-seconds.
  std::uint64_t last_launch = 0;
};

}  // namespace yoke::scheduler
