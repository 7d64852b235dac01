#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include "scheduler/fair_share_queue.hpp"
#include "scheduler/job.hpp"
#include "scheduler/placement.hpp"
#include "scheduler/tenant_state.hpp"

namespace yoke::scheduler {

/// One instruction from the scheduler to its caller. A refused job is one for which there is not enough memory.
struct Decision {
  enum class Kind { launch_task, resume_task, refuse_task, grant_buffer, refuse_buffer };

  Kind kind;
  Job* job;
};

/// Why a ready task has not started.
enum class WaitReason { pause, quota, memory, cores, order };

/// Decides which task runs next, on how many cores and on which, and which buffers get memory. It has no threads, clock
/// or I/O. The caller reports each change, and then calls `next` until that returns nothing.
///
/// Tenants take turns in fair-share order. A tenant keeps its turn until its task can start, so cores accumulate for a
/// large task. It gives up the turn if its own quota or any tenant's buffers block the task, because holding the other
/// tenants back would not help then.
///
/// A long task can be suspended, so that another tenant gets its cores. It keeps its memory and still counts as
/// running.
class Scheduler {
 public:
  Scheduler(const Topology& topology, std::size_t memory_bytes, Policy policy,
            Pinning pinning = Pinning::scatter_compact);

  /// Queues a task that is ready to run. Its `min_threads` must not exceed its tenant's cores.
  void submitted(Job& task);
  /// Removes a task for which `next` has not returned a decision.
  void cancelled(Job& task);
  /// Reports that a running task has completed, even if it is suspended.
  void finished(Job& task);

  /// Returns whether a running task should give its cores to another tenant.
  bool should_give_way(const Job& task) const;
  /// Takes a running task's cores. A later `resume_task` gives it as many again.
  void suspended(Job& task);

  /// Reports that a task waits for an event of another device. The buffers that it or its dependants use will be freed
  /// eventually, so the wait is not a deadlock.
  void external_wait_began(const Job& task);
  void external_wait_ended(const Job& task);

  /// Requests `demand.memory_bytes` for as long as the buffer lives. Buffer requests are served before tasks.
  void buffer_requested(Job& buffer);
  void buffer_request_withdrawn(Job& buffer);
  /// Reports that the client has dropped its handle. The buffer's memory then counts as draining.
  void buffer_dropped(const Job& buffer);
  /// Reports that no task uses a dropped buffer any more, which frees its memory.
  void buffer_freed(const Job& buffer);

  /// Adds a tenant, which a job may then name. From then on the caller must call `advance_to` before it reports
  /// changes.
  void tenant_opened(const TenantState& tenant);
  bool sharing() const { return sharing_; }
  void advance_to(double seconds) { fair_queue_.advance_to(seconds); }
  /// Forgets a tenant that has no tasks or buffers left.
  void tenant_closed(const TenantState& tenant);

  /// Returns the next decision, if any. A task with no preferred core goes to `idle_core`, unless another is better.
  std::optional<Decision> next(unsigned idle_core = no_core) {
    return refused_.empty() && buffer_requesters_.empty() ? next_task(idle_core) : next_with_requests(idle_core);
  }

  const Placement& placement() const { return placement_; }
  const MemoryBudget& memory() const { return memory_; }
  Policy policy() const { return policy_; }
  std::size_t running() const { return running_; }
  std::size_t waiting() const { return waiting_; }
  /// Returns whether any task may be waiting for cores that a running one holds.
  bool is_contended() const { return waiting_ > 0 || !suspended_.empty(); }
  /// Returns the task that will probably start next, or null. The caller uses it for prefetching.
  const Job* likely_next() const {
    return default_tenant_.waiting.empty() ? nullptr : &default_tenant_.waiting.first();
  }
  WaitReason wait_reason(const Job& waiting_task) const;

 private:
  TenantState& tenant_of(const Job& job) { return job.tenant ? *job.tenant : default_tenant_; }
  const TenantState& tenant_of(const Job& job) const { return job.tenant ? *job.tenant : default_tenant_; }
  /// Returns the memory that the job cannot have until a client drops a buffer.
  std::size_t shortfall(const Job& job) const;
  /// Returns whether only the buffers of tenants that came later keep the job out. It then waits for those, so that a
  /// newcomer cannot fail a job under way. No tenant waits for an earlier one, which rules out a deadlock.
  bool waits_for_later_tenants(const Job& job) const;
  bool can_never_fit(const Job& job) const { return shortfall(job) > 0 && !waits_for_later_tenants(job); }

  /// The slow path of `next`, for when there are refusals to report or buffer requests to decide.
  std::optional<Decision> next_with_requests(unsigned idle_core);
  Decision decide_buffer(TenantState& tenant, Decision::Kind kind);

  std::optional<Decision> next_task(unsigned idle_core) {
    if (!suspended_.empty()) return next_with_suspended(idle_core);
    if (waiting_ == 0 || placement_.free_cores() == 0) return std::nullopt;
    return sharing_ ? next_multi_tenant(idle_core) : next_single_tenant(idle_core);
  }
  std::optional<Decision> next_single_tenant(unsigned idle_core);
  std::optional<Decision> next_multi_tenant(unsigned idle_core);
  /// Picks one of the tenant's tasks. `stalled` means that waiting will not help. Then any task that fits may start,
  /// whatever the policy, because it might free a draining buffer.
  std::optional<Decision> next_for_tenant(TenantState& tenant, bool stalled, unsigned idle_core);
  std::optional<Decision> try_to_launch(Job& task, unsigned idle_core);
  std::optional<Decision> next_with_suspended(unsigned idle_core);
  /// Resumes the suspended task whose tenant goes first, if it has the cores.
  std::optional<Decision> try_to_resume();
  Job& first_suspended() const;
  /// Returns whether the tenant's next task lacks nothing but cores.
  bool needs_only_cores(const TenantState& tenant) const;
  std::optional<Decision> break_deadlock(TenantState& tenant);
  void stop_waiting(Job& task);

  /// Returns the number of threads to start the task on, or 0 if it should keep waiting.
  unsigned team_size(const Job& task, unsigned free_cores, std::size_t free_bytes) const;
  bool within_quota(const Job& task) const;

  // The members that every task changes come first, so that they share few cache lines.
  std::size_t running_ = 0;
  std::size_t waiting_ = 0;
  Placement placement_;
  /// The tenant of the jobs that name none.
  TenantState default_tenant_;
  MemoryBudget memory_;
  Policy policy_;
  bool sharing_ = false;
  std::deque<Job*> refused_;                     // tasks whose refusal `next` has yet to report
  std::vector<TenantState*> buffer_requesters_;  // tenants with buffer requests pending
  std::vector<Job*> suspended_;
  std::vector<const TenantState*> tenants_;  // in the order of their arrival
  FairShareQueue fair_queue_;
};

}  // namespace yoke::scheduler
