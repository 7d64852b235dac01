// The part of `Scheduler` that lets long tasks give way to other tenants.

#include <algorithm>

#include "scheduler/scheduler.hpp"

namespace yoke::scheduler {

bool Scheduler::needs_only_cores(const TenantState& tenant) const {
  return tenant.suspended == 0 && tenant.wants_cores() && tenant.due_task().demand.min_bytes() <= memory_.free() &&
         within_quota(tenant.due_task());
}

bool Scheduler::should_give_way(const Job& task) const {
  // A tenant that runs nothing gets its turn at once. Busy tenants take turns in slices, so that their caches stay
  // warm.
  constexpr double slice_seconds = 0.02;
  const TenantState& own = tenant_of(task);
  return std::ranges::any_of(fair_queue_.tenants(), [&](const TenantState* other) {
    if (other == &own || (other->suspended == 0 && !needs_only_cores(*other))) return false;
    return other->running == 0 ? FairShareQueue::goes_before(other, &own)
                               : other->virtual_runtime + slice_seconds * own.cores_held < own.virtual_runtime;
  });
}

void Scheduler::suspended(Job& task) {
  TenantState& tenant = tenant_of(task);
  placement_.release(task.leader);
  tenant.cores_held -= task.threads;
  ++tenant.suspended;
  task.is_suspended = true;
  suspended_.push_back(&task);
}

Job& Scheduler::first_suspended() const {
  return **std::ranges::min_element(suspended_, FairShareQueue::goes_before,
                                    [this](const Job* task) { return &tenant_of(*task); });
}

std::optional<Decision> Scheduler::next_with_suspended(unsigned idle_core) {
  if (placement_.free_cores() == 0) return std::nullopt;
  const TenantState& own = tenant_of(first_suspended());
  const bool has_rival = std::ranges::any_of(fair_queue_.tenants(), [&](const TenantState* other) {
    return FairShareQueue::goes_before(other, &own) && needs_only_cores(*other);
  });
  if (!has_rival) return try_to_resume();
  const std::optional<Decision> decision = next_multi_tenant(idle_core);
  return decision || running_ > suspended_.size() ? decision : try_to_resume();
}

std::optional<Decision> Scheduler::try_to_resume() {
  if (suspended_.empty()) return std::nullopt;
  Job& task = first_suspended();
  TenantState& tenant = tenant_of(task);
  if (task.threads > std::min(placement_.free_cores(), tenant.max_cores - tenant.cores_held)) return std::nullopt;
  std::erase(suspended_, &task);
  task.is_suspended = false;
  task.leader = placement_.take(task.threads, task.leader);
  tenant.cores_held += task.threads;
  --tenant.suspended;
  fair_queue_.launched(tenant);
  return Decision{Decision::Kind::resume_task, &task};
}

}  // namespace yoke::scheduler
