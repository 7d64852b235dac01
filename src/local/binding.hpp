#pragma once

// Connects a new task to its arguments and to the events that it must wait for.

#include <memory>
#include <vector>

#include "local/local_task.hpp"

namespace yoke::local {

using BufferHandles = std::vector<std::shared_ptr<detail::BufferHandle>>;
using Events = std::vector<std::shared_ptr<detail::EventState>>;

/// Points the task's operands at its arguments, and records which buffer ranges it accesses. The task's buffer handles
/// are moved out and returned, so that a buffer which only tasks still use counts as draining. The caller must keep
/// the handles until the task has been submitted.
BufferHandles bind_arguments(LocalTask& task, const detail::Signature& signature);

/// Makes the task depend on those `events` that are tasks of the same device. Returns the other incomplete events.
Events bind_events(LocalTask& task, const Events& events);

}  // namespace yoke::local
