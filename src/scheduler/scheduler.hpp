#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include "scheduler/job.hpp"
#include "scheduler/placement.hpp"
#include "scheduler/rotation.hpp"
#include "scheduler/share.hpp"

namespace yoke::scheduler {

/// How often a job may be passed while it is its share's oldest, or first in order, before the others wait for it.
inline constexpr unsigned max_passes = 16;

struct Decision {
  enum class Kind { launch_task, refuse_task, grant_buffer, refuse_buffer };

  Kind kind;
  Job* job;
};

/// What keeps a ready task from starting.
enum class Obstacle { pause, quota, memory, cores, order };

/// Decides who runs next, on how many cores and on which. It has no threads, clock or I/O: report what has happened,
/// then call `next` until it has nothing to say.
///
/// Shares take turns. One whose turn has come keeps it until its task can start, unless its own quota or
/// anyone's buffers are in the way: holding the others back would not move those.
class Scheduler {
 public:
  Scheduler(const Topology& topology, std::size_t memory_bytes, Policy policy,
            Pinning pinning = Pinning::scatter_compact);

  /// `min_threads` must not exceed the share's cores.
  void submitted(Job& task);
  /// For a task on which there has been no decision.
  void cancelled(Job& task);
  void finished(Job& task);

  /// For a task that waits for an event of another device. Buffers that it or its dependants use will go in time.
  void outside_wait_began(const Job& task);
  void outside_wait_ended(const Job& task);

  /// Asks for `demand.memory_bytes` until further notice. Buffers go before tasks.
  void buffer_requested(Job& buffer);
  void buffer_request_withdrawn(Job& buffer);
  void buffer_dropped(const Job& buffer);
  /// Follows `buffer_dropped`, once no task uses the buffer.
  void buffer_freed(const Job& buffer);

  /// From now on, jobs may name a share, and time must be reported before any other news.
  void begin_sharing();
  bool sharing() const { return sharing_; }
  void advance_to(double seconds) { rotation_.advance_to(seconds); }
  /// For a share that has neither tasks nor buffers left.
  void share_closed(const Share& share) { rotation_.leave(share); }

  /// A task with no preference of its own goes to `idle_core`, if that is as good as any.
  std::optional<Decision> next(unsigned idle_core = no_core) {
    return refused_.empty() && asking_.empty() ? next_task(idle_core) : next_answer(idle_core);
  }

  const Placement& placement() const { return placement_; }
  const Memory& memory() const { return memory_; }
  Policy policy() const { return policy_; }
  std::size_t running() const { return running_; }
  std::size_t waiting() const { return waiting_; }
  /// The task most likely to go next, or null.
  const Job* likely_next() const { return own_.waiting.empty() ? nullptr : &own_.waiting.first(); }
  Obstacle obstacle(const Job& waiting_task) const;

 private:
  Share& share_of(const Job& job) { return job.share ? *job.share : own_; }
  const Share& share_of(const Job& job) const { return job.share ? *job.share : own_; }
  bool hopeless(const Job& job) const;

  std::optional<Decision> next_answer(unsigned idle_core);
  Decision answer_buffer(Share& share, Decision::Kind kind);

  std::optional<Decision> next_task(unsigned idle_core) {
    if (waiting_ == 0 || placement_.free_cores() == 0) return std::nullopt;
    return sharing_ ? next_in_rotation(idle_core) : next_unshared(idle_core);
  }
  std::optional<Decision> next_unshared(unsigned idle_core);
  std::optional<Decision> next_in_rotation(unsigned idle_core);
  /// When `stalled`, waiting brings no relief, and any task that fits may free a draining buffer.
  std::optional<Decision> next_of(Share& share, bool stalled, unsigned idle_core);
  std::optional<Decision> try_to_launch(Job& task, unsigned idle_core);
  std::optional<Decision> break_deadlock(Share& share);
  void stop_waiting(Job& task);

  /// 0 if the task should go on waiting.
  unsigned team_size(const Job& task, unsigned free_cores, std::size_t free_bytes) const;
  bool within_quota(const Job& task) const;

  // What every task changes comes first, on few cache lines.
  std::size_t running_ = 0;
  std::size_t waiting_ = 0;
  Placement placement_;
  /// For jobs that name none.
  Share own_;
  Memory memory_;
  Policy policy_;
  bool sharing_ = false;
  std::deque<Job*> refused_;
  std::vector<Share*> asking_;  // for buffers
  Rotation rotation_;
};

}  // namespace yoke::scheduler
