#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <set>

#include "scheduler/job.hpp"
#include "scheduler/placement.hpp"
#include "scheduler/waiting_list.hpp"

namespace yoke::scheduler {

/// How often a job may be passed while it is the oldest, or first in the order, before all others wait for it.
inline constexpr unsigned max_passes = 16;

/// The memory budget. `used()` never exceeds it.
struct Memory {
  std::size_t budget = 0;
  std::size_t held = 0;      ///< Buffers with a handle: only a client can release these.
  std::size_t draining = 0;  ///< Buffers that only unfinished tasks still use.
  std::size_t reserved = 0;  ///< By running tasks.
  std::size_t peak = 0;

  std::size_t used() const { return held + draining + reserved; }
  std::size_t free() const { return budget - used(); }
};

struct Decision {
  enum class Kind { launch_task, refuse_task, grant_buffer, refuse_buffer };

  Kind kind;
  Job* job;
};

/// Decides who runs next, on how many cores and on which. It has no threads, clock or I/O: report what has happened,
/// then call `next` until it has nothing to say.
class Scheduler {
 public:
  Scheduler(const Topology& topology, std::size_t memory_bytes, Policy policy);

  /// `min_threads` must not exceed the cores.
  void submitted(Job& task);
  /// For a task on which there has been no decision.
  void cancelled(Job& task);
  void finished(Job& task);

  /// For a task that waits for an event of another device. Buffers that it or its dependants use will go in time.
  void outside_wait_began(const Job& task) { outside_waits_.insert(task.serial); }
  void outside_wait_ended(const Job& task) { outside_waits_.erase(outside_waits_.find(task.serial)); }

  /// Asks for `demand.memory_bytes` until further notice. Buffers go before tasks.
  void buffer_requested(Job& buffer);
  void buffer_request_withdrawn(Job& buffer);
  void buffer_dropped(std::size_t bytes);
  /// Follows `buffer_dropped`, once no task uses the buffer.
  void buffer_freed(std::size_t bytes);

  /// A task with no preference of its own goes to `idle_core`, if that is as good as any.
  std::optional<Decision> next(unsigned idle_core = no_core) {
    if (!refused_.empty() || !buffers_.empty()) return next_answer(idle_core);
    return waiting_.empty() || placement_.free_cores() == 0 ? std::nullopt : next_task(idle_core);
  }

  const Placement& placement() const { return placement_; }
  const Memory& memory() const { return memory_; }
  std::size_t running() const { return running_; }
  /// The task most likely to go next, or null.
  const Job* likely_next() const { return waiting_.empty() ? nullptr : &waiting_.first(); }
  std::size_t waiting() const { return waiting_.size(); }

 private:
  bool hopeless(const Job& job) const { return job.demand.least_bytes() > memory_.budget - memory_.held; }
  /// 0 if the task should go on waiting.
  unsigned team_size(const Job& task) const;
  std::optional<Decision> next_answer(unsigned idle_core);
  /// Needs a waiting task and a free core.
  std::optional<Decision> next_task(unsigned idle_core);
  std::optional<Decision> backfill(unsigned idle_core);
  std::optional<Decision> try_to_launch(Job& task, unsigned idle_core);
  std::optional<Decision> break_deadlock();
  Decision answer_buffer(Decision::Kind kind);

  // What every task changes comes first, on few cache lines.
  std::size_t running_ = 0;
  double running_work_ = 0;
  Memory memory_;
  WaitingList waiting_;
  Placement placement_;
  Policy policy_;
  std::deque<Job*> refused_;
  std::deque<Job*> buffers_;
  std::multiset<std::uint64_t> outside_waits_;
};

}  // namespace yoke::scheduler
