// The part of `Dispatcher` that manages the lifetimes of buffers and tenants.

#include "local/scheduling_pass.hpp"
#include "local/tenant_status.hpp"

namespace yoke::local {

using scheduler::no_core;

std::string Dispatcher::describe_shortage_of(const scheduler::Job& job) const {
  const std::size_t bytes = job.demand.min_bytes();
  const scheduler::MemoryBudget& budget = scheduler_.memory();
  const bool over_quota =
      job.tenant != nullptr && job.tenant->memory.budget < budget.budget && bytes > job.tenant->memory.free();
  return describe_shortage(bytes, over_quota ? job.tenant->memory : budget, over_quota);
}

Allocation& Dispatcher::request_buffer(std::size_t bytes, TenantRecord* tenant) {
  Allocation& allocation = *new Allocation;
  allocation.demand.memory_bytes = bytes;
  allocation.tenant = tenant;
  if (tenant) ++tenant->references;
  run_pass(no_core, [&](SchedulingPass&) { scheduler_.buffer_requested(allocation); });
  return allocation;
}

void Dispatcher::drop_handle(Allocation& allocation) {
  run_pass(no_core, [&](SchedulingPass& pass) {
    allocation.has_handle = false;
    if (!allocation.decided->ended()) {
      scheduler_.buffer_request_withdrawn(allocation);
      allocation.decided->mark_ended(detail::make_failure(ErrorCode::cancelled, "the buffer was dropped"));
      pass.decided_buffers.push_back(allocation.decided);
    }
    if (!allocation.decided->failure()) scheduler_.buffer_dropped(allocation);
    free_if_unused(allocation);
  });
}

void Dispatcher::release_buffers(LocalTask& task) {
  for (const BufferUse& use : std::exchange(task.buffers, {})) {
    --use.allocation->users;
    free_if_unused(*use.allocation);
  }
}

void Dispatcher::free_if_unused(Allocation& allocation) {
  if (allocation.has_handle || allocation.users > 0) return;
  if (!allocation.decided->failure()) scheduler_.buffer_freed(allocation);
  release_tenant(allocation.tenant);
  delete &allocation;
}

TenantRecord& Dispatcher::open_tenant(const detail::Quota& quota) {
  TenantRecord& tenant = *new TenantRecord(scheduler_.policy(), quota);
  run_pass(no_core, [&](SchedulingPass&) { scheduler_.tenant_opened(tenant); });
  is_shared_ = true;
  return tenant;
}

void Dispatcher::change_backlog(TenantRecord& tenant, std::ptrdiff_t bytes) {
  run_pass(no_core, [&](SchedulingPass&) {
    tenant.backlog_bytes += static_cast<std::size_t>(bytes);
    tenant.paused = tenant.backlog_bytes > tenant.backlog_limit;
  });
}

void Dispatcher::close_tenant(TenantRecord& tenant) {
  run_pass(no_core, [&](SchedulingPass&) {
    tenant.has_left = true;
    release_tenant(&tenant);
  });
}

void Dispatcher::release_tenant(scheduler::TenantState* state) {
  auto* tenant = static_cast<TenantRecord*>(state);
  if (!tenant || --tenant->references > 0) return;
  scheduler_.tenant_closed(*tenant);
  delete tenant;
}

ClientStatus Dispatcher::status(const TenantRecord& tenant,
                                std::span<const std::shared_ptr<detail::EventState>> tasks) {
  ClientStatus status;
  run_pass(no_core, [&](SchedulingPass& pass) {
    decide(no_core, pass);
    status = describe_tenant(scheduler_, tenant, tasks);
  });
  return status;
}

}  // namespace yoke::local
