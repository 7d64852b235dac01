#include "local/tenant_status.hpp"

#include <algorithm>
#include <string_view>

namespace yoke::local {
namespace {

std::string_view state_of(const LocalTask& task, const scheduler::Scheduler& scheduler) {
  if (task.stage == LocalTask::Stage::running) return "running";
  if (task.stage == LocalTask::Stage::blocked) {
    return task.external_events > 0 ? "waiting for its data or for another device" : "waiting for earlier tasks";
  }
  switch (scheduler.wait_reason(task)) {
    case scheduler::WaitReason::pause: return "waiting for its client to read results";
    case scheduler::WaitReason::quota: return "waiting for room in its client's quota";
    case scheduler::WaitReason::memory: return "waiting for memory";
    case scheduler::WaitReason::cores: return "waiting for cores";
    case scheduler::WaitReason::order: break;
  }
  return "waiting for its turn";
}

}  // namespace

ClientStatus describe_tenant(const scheduler::Scheduler& scheduler, const TenantRecord& tenant,
                             std::span<const std::shared_ptr<detail::EventState>> tasks) {
  ClientStatus status{.memory_used_bytes = tenant.memory.used()};
  for (const std::shared_ptr<detail::EventState>& event : tasks) {
    if (event->ended()) continue;
    const auto& task = static_cast<const LocalTask&>(*event);
    ++(task.stage == LocalTask::Stage::running ? status.running : status.queued);
    const std::string_view state = state_of(task, scheduler);
    auto group = std::ranges::find_if(status.tasks, [&](const TaskGroup& known) {
      return known.kernel == task.kernel->name && known.state == state;
    });
    if (group == status.tasks.end()) group = status.tasks.insert(group, {task.kernel->name, std::string(state)});
    ++group->count;
  }
  return status;
}

}  // namespace yoke::local
