#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::scheduler {
namespace {

/// How many waiting tasks to search for one that fits. This bounds the cost of a decision.
constexpr std::size_t backfill_depth = 64;

/// Returns how many of `cores` the task would get if they were divided in proportion to work.
double proportional_cores(double cores, const Job& task, double all_work, std::size_t all_tasks) {
  if (all_work <= 0) return cores / static_cast<double>(all_tasks);
  return cores * std::min(1.0, task.demand.work / all_work);
}

}  // namespace

Scheduler::Scheduler(const Topology& topology, std::size_t memory_bytes, Policy policy, Pinning pinning)
    : placement_(topology, pinning),
      default_tenant_(policy, placement_.cores(), memory_bytes),
      memory_{.budget = memory_bytes},
      policy_(policy) {}

void Scheduler::tenant_opened(const TenantState& tenant) {
  sharing_ = true;
  fair_queue_.join(default_tenant_);
  tenants_.push_back(&tenant);
}

void Scheduler::tenant_closed(const TenantState& tenant) {
  fair_queue_.leave(tenant);
  std::erase(tenants_, &tenant);
}

std::size_t Scheduler::shortfall(const Job& job) const {
  const std::size_t bytes = job.demand.min_bytes();
  if (bytes == 0) return 0;
  const MemoryBudget& quota = tenant_of(job).memory;
  return bytes - std::min({bytes, memory_.budget - memory_.held, quota.budget - quota.held});
}

bool Scheduler::waits_for_later_tenants(const Job& job) const {
  const TenantState& tenant = tenant_of(job);
  const std::size_t missing = shortfall(job);
  if (missing == 0 || job.demand.min_bytes() > tenant.memory.budget - tenant.memory.held) return false;
  // A tenant that has run nothing loses nothing by a refused buffer, and may do without it.
  if (job.is_buffer && tenant.last_launch == 0) return false;
  std::size_t later_bytes = 0;
  for (auto later = tenants_.rbegin(); later != tenants_.rend() && *later != &tenant; ++later) {
    if (!(*later)->has_left) later_bytes += (*later)->memory.held;
  }
  return missing <= later_bytes;
}

void Scheduler::submitted(Job& task) {
  if (can_never_fit(task)) return refused_.push_back(&task);
  tenant_of(task).waiting.add(task);
  ++waiting_;
  if (sharing_) fair_queue_.join(tenant_of(task));
}

void Scheduler::stop_waiting(Job& task) {
  tenant_of(task).waiting.remove(task);
  --waiting_;
}

void Scheduler::cancelled(Job& task) {
  if (std::erase(refused_, &task) == 0) stop_waiting(task);
}

void Scheduler::finished(Job& task) {
  TenantState& tenant = tenant_of(task);
  if (task.is_suspended) {
    std::erase(suspended_, &task);
    --tenant.suspended;
  } else {
    placement_.release(task.leader);
    tenant.cores_held -= task.threads;
  }
  if (const std::size_t bytes = task.demand.bytes_on(task.threads)) {
    for (MemoryBudget* memory : {&memory_, &tenant.memory}) memory->reserved -= bytes;
  }
  tenant.skipped_turn = false;
  tenant.running_work = --tenant.running == 0 ? 0 : tenant.running_work - task.demand.work;
  --running_;
}

void Scheduler::external_wait_began(const Job& task) { tenant_of(task).external_waits.insert(task.serial); }

void Scheduler::external_wait_ended(const Job& task) {
  std::multiset<std::uint64_t>& waits = tenant_of(task).external_waits;
  waits.erase(waits.find(task.serial));
}

void Scheduler::buffer_requested(Job& buffer) {
  buffer.is_buffer = true;
  TenantState& tenant = tenant_of(buffer);
  if (tenant.buffer_requests.empty()) buffer_requesters_.push_back(&tenant);
  tenant.buffer_requests.insert(can_never_fit(buffer) ? tenant.buffer_requests.begin() : tenant.buffer_requests.end(),
                                &buffer);
}

void Scheduler::buffer_request_withdrawn(Job& buffer) {
  TenantState& tenant = tenant_of(buffer);
  tenant.buffer_requests.erase(std::ranges::find(tenant.buffer_requests, &buffer));
  if (tenant.buffer_requests.empty()) std::erase(buffer_requesters_, &tenant);
}

void Scheduler::buffer_dropped(const Job& buffer) {
  for (MemoryBudget* memory : {&memory_, &tenant_of(buffer).memory}) {
    memory->held -= buffer.demand.memory_bytes;
    memory->draining += buffer.demand.memory_bytes;
  }
}

void Scheduler::buffer_freed(const Job& buffer) {
  for (MemoryBudget* memory : {&memory_, &tenant_of(buffer).memory}) memory->draining -= buffer.demand.memory_bytes;
}

std::optional<Decision> Scheduler::next_with_requests(unsigned idle_core) {
  if (!refused_.empty()) {
    Job* task = refused_.front();
    refused_.pop_front();
    return Decision{Decision::Kind::refuse_task, task};
  }
  // If a buffer will fit once the running tasks complete, hold new tasks back. If it will not, let tasks start, because
  // they must run to free their draining buffers.
  bool hold_tasks = false;
  for (TenantState* tenant : buffer_requesters_) {
    const Job& buffer = *tenant->buffer_requests.front();
    const std::size_t bytes = buffer.demand.memory_bytes;
    if (can_never_fit(buffer)) return decide_buffer(*tenant, Decision::Kind::refuse_buffer);
    if (bytes > tenant->memory.free()) continue;
    if (bytes <= memory_.free()) return decide_buffer(*tenant, Decision::Kind::grant_buffer);
    hold_tasks = hold_tasks || memory_.fits_after_running_tasks(bytes);
  }
  if (hold_tasks) return try_to_resume();
  const std::optional<Decision> decision = next_task(idle_core);
  if (decision || running_ > 0) return decision;

  // Nothing runs, so the buffers that are still draining wait for their clients. A tenant may wait for its own client,
  // but not for another's. Refuse a request that would have to.
  const auto stuck = std::ranges::find_if(buffer_requesters_, [this](const TenantState* tenant) {
    const Job& buffer = *tenant->buffer_requests.front();
    return buffer.demand.memory_bytes > memory_.free() + tenant->memory.draining && !waits_for_later_tenants(buffer);
  });
  if (stuck == buffer_requesters_.end()) return std::nullopt;
  return decide_buffer(**stuck, Decision::Kind::refuse_buffer);
}

Decision Scheduler::decide_buffer(TenantState& tenant, Decision::Kind kind) {
  Job& buffer = *tenant.buffer_requests.front();
  buffer_request_withdrawn(buffer);
  if (kind == Decision::Kind::grant_buffer) {
    for (MemoryBudget* memory : {&memory_, &tenant.memory})
      memory->take(&MemoryBudget::held, buffer.demand.memory_bytes);
  }
  return {kind, &buffer};
}

std::optional<Decision> Scheduler::next_single_tenant(unsigned idle_core) {
  if (!default_tenant_.wants_cores()) return std::nullopt;
  const std::optional<Decision> decision = next_for_tenant(default_tenant_, running_ == 0, idle_core);
  return !decision && running_ == 0 ? break_deadlock(default_tenant_) : decision;
}

std::optional<Decision> Scheduler::next_multi_tenant(unsigned idle_core) {
  const auto fits_quota = [this](const Job& task) { return within_quota(task); };
  const auto needs_only_its_turn = [this](const Job& task) {
    return within_quota(task) && task.demand.min_bytes() <= memory_.free() + memory_.reserved;
  };
  std::optional<Decision> decision;
  fair_queue_.visit_in_order([&](TenantState& tenant) {
    const auto has_task = [&](const auto& predicate) {
      return tenant.waiting.find(tenant.waiting.size(), predicate) != nullptr;
    };
    const bool due_needs_only_turn = needs_only_its_turn(tenant.due_task());
    const bool stalled = !due_needs_only_turn && tenant.running == 0;
    decision = next_for_tenant(tenant, stalled || running_ == 0, idle_core);
    if (!decision && stalled && !has_task(fits_quota)) decision = break_deadlock(tenant);
    tenant.skipped_turn = !decision && !due_needs_only_turn && !(stalled && has_task(needs_only_its_turn));
    return decision || (!tenant.skipped_turn && running_ > 0);
  });
  if (!decision && running_ == 0) {
    fair_queue_.visit_in_order([&](TenantState& tenant) { return (decision = break_deadlock(tenant)).has_value(); });
  }
  return decision;
}

std::optional<Decision> Scheduler::next_for_tenant(TenantState& tenant, bool stalled, unsigned idle_core) {
  Job& oldest = tenant.waiting.oldest();
  Job& first = tenant.waiting.first();
  const bool overdue = oldest.times_overtaken >= max_overtakes;
  if (overdue || &oldest == &first) {
    std::optional<Decision> decision = try_to_launch(oldest, idle_core);
    if (decision || (overdue && !stalled)) return decision;
  }
  const bool may_backfill = policy_ != Policy::fifo && first.times_overtaken < max_overtakes;
  std::size_t candidates = may_backfill ? backfill_depth : 1;
  if (stalled) candidates = tenant.waiting.size();

  std::optional<Decision> decision;
  const Job* task =
      tenant.waiting.find(candidates, [&](Job& job) { return (decision = try_to_launch(job, idle_core)).has_value(); });
  if (task && task != &oldest) ++oldest.times_overtaken;
  if (task && task != &first && &first != &oldest) ++first.times_overtaken;
  return decision;
}

// Nothing runs and nothing can start, so draining buffers must be using the memory. The tasks that use those buffers
// depend on the waiting tasks or on another device. An external wait by a task that was submitted before all waiting
// tasks cannot depend on them, so it will end. Without such a wait, refuse the earliest task.
std::optional<Decision> Scheduler::break_deadlock(TenantState& tenant) {
  Job* earliest = &tenant.waiting.oldest();
  for (Job* task = earliest; task != nullptr; task = task->by_age.next) {
    if (task->serial < earliest->serial) earliest = task;
  }

  if (waits_for_later_tenants(*earliest)) return std::nullopt;
  if (!tenant.external_waits.empty() && *tenant.external_waits.begin() < earliest->serial) return std::nullopt;
  stop_waiting(*earliest);
  return Decision{Decision::Kind::refuse_task, earliest};
}

std::optional<Decision> Scheduler::try_to_launch(Job& task, unsigned idle_core) {
  if (can_never_fit(task)) {
    stop_waiting(task);
    return Decision{Decision::Kind::refuse_task, &task};
  }
  TenantState& tenant = tenant_of(task);
  const unsigned threads = team_size(task, std::min(placement_.free_cores(), tenant.max_cores - tenant.cores_held),
                                     std::min(memory_.free(), tenant.memory.free()));
  if (threads == 0) return std::nullopt;

  stop_waiting(task);
  task.threads = threads;
  task.leader =
      placement_.take(threads, task.demand.preferred_core == no_core ? idle_core : task.demand.preferred_core);
  if (const std::size_t bytes = task.demand.bytes_on(threads)) {
    for (MemoryBudget* memory : {&memory_, &tenant.memory}) memory->take(&MemoryBudget::reserved, bytes);
  }
  tenant.cores_held += threads;
  tenant.running_work += task.demand.work;
  ++tenant.running;
  ++running_;
  if (sharing_) fair_queue_.launched(tenant);
  return Decision{Decision::Kind::launch_task, &task};
}

unsigned Scheduler::team_size(const Job& task, unsigned free_cores, std::size_t free_bytes) const {
  const Demand& demand = task.demand;
  if (demand.min_threads > free_cores || demand.min_bytes() > free_bytes) return 0;
  if (demand.max_threads == demand.min_threads) return demand.min_threads;

  std::size_t max_threads = demand.max_threads;
  if (demand.memory_bytes_per_thread > 0) {
    max_threads = std::min(max_threads, (free_bytes - demand.memory_bytes) / demand.memory_bytes_per_thread);
  }
  const auto within_limits = [&](double threads) {
    return std::clamp(std::round(threads), static_cast<double>(demand.min_threads), static_cast<double>(max_threads));
  };

  // Cores in proportion to work let all tasks complete at the same time. A team cannot grow later, so a task keeps
  // waiting if its fair size is far more than the free cores.
  const TenantState& tenant = tenant_of(task);
  const WaitingList& waiting = tenant.waiting;
  const double fair_cores =
      std::min<double>(tenant.max_cores, placement_.cores() / std::max<double>(1, fair_queue_.active()));
  const double by_work =
      proportional_cores(fair_cores, task, waiting.total_work() + tenant.running_work, waiting.size() + tenant.running);
  // A task that holds a fraction of the memory keeps other tasks out. Give it the same fraction of the cores, which
  // would otherwise be idle.
  const double by_memory =
      fair_cores * static_cast<double>(demand.memory_bytes) / static_cast<double>(tenant.memory.budget);
  const double fair_size = within_limits(std::max(by_work, by_memory));
  if (free_cores < 0.75 * fair_size) return 0;
  // The task may also take its part of the free cores, if that is more.
  const double spare_cores = free_cores / std::max<double>(1, fair_queue_.wanting_cores());
  const double free_memory_fraction =
      static_cast<double>(demand.memory_bytes) / std::max(static_cast<double>(free_bytes), 1.0);
  const double spare_size = within_limits(std::max(
      proportional_cores(spare_cores, task, waiting.total_work(), waiting.size()), spare_cores * free_memory_fraction));
  return std::min(free_cores, static_cast<unsigned>(std::max(fair_size, spare_size)));
}

bool Scheduler::within_quota(const Job& task) const {
  const TenantState& tenant = tenant_of(task);
  return team_size(task, tenant.max_cores - tenant.cores_held, tenant.memory.free()) > 0;
}

WaitReason Scheduler::wait_reason(const Job& waiting_task) const {
  const TenantState& tenant = tenant_of(waiting_task);
  const bool has_quota = tenant.max_cores < placement_.cores() || tenant.memory.budget < memory_.budget;
  if (tenant.paused) return WaitReason::pause;
  if (has_quota && !within_quota(waiting_task)) return WaitReason::quota;
  if (waiting_task.demand.min_bytes() > memory_.free()) return WaitReason::memory;
  return team_size(waiting_task, placement_.free_cores(), memory_.free()) == 0 ? WaitReason::cores : WaitReason::order;
}

}  // namespace yoke::scheduler
