#pragma once

#include <memory>
#include <span>

#include "local/local_task.hpp"
#include "scheduler/scheduler.hpp"

namespace yoke::local {

/// Counts a tenant's `tasks` by kernel and by what they wait for. The caller must hold the dispatcher's lock.
ClientStatus describe_tenant(const scheduler::Scheduler& scheduler, const TenantRecord& tenant,
                             std::span<const std::shared_ptr<detail::EventState>> tasks);

}  // namespace yoke::local
