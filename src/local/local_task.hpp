#pragma once

// The dispatcher's records of tenants, buffers, streams and tasks.

#include <atomic>
#include <memory>
#include <vector>

#include "core/backend.hpp"
#include "core/block.hpp"
#include "core/dependencies.hpp"
#include "core/event_state.hpp"
#include "local/engine.hpp"
#include "local/workers.hpp"
#include "scheduler/tenant_state.hpp"

namespace yoke::local {

class Dispatcher;
class Preemption;

/// The dispatcher's record of a tenant: the scheduler's state, plus the count of unsent result bytes. The tenant
/// object, its tasks and its allocations each hold a reference, and the dispatcher frees the record after the last one.
struct TenantRecord : scheduler::TenantState {
  TenantRecord(Policy policy, const detail::Quota& quota)
      : TenantState(policy, quota.threads, quota.memory_bytes), backlog_limit(quota.backlog_bytes) {}

  std::atomic<std::size_t> references{1};
  std::size_t backlog_bytes = 0;
  std::size_t backlog_limit;
};

/// The dispatcher's record of a buffer, from the request onwards. The dispatcher frees it once it has no handle and no
/// task uses it.
struct Allocation : scheduler::Job {
  /// Completes when the scheduler grants or refuses the request.
  std::shared_ptr<detail::EventState> decided = std::make_shared<detail::EventState>();
  std::unique_ptr<Storage> storage;
  detail::AccessMap accesses;
  std::size_t users = 0;
  bool has_handle = true;
};

/// A task's access to a range of one buffer.
struct BufferUse {
  Allocation* allocation = nullptr;
  detail::AccessMap::Access access;
};

struct LocalTask;

/// The state of a stream. It changes only under the dispatcher's lock.
struct LocalStream {
  /// Whether `last` is set; submitters read this without the lock. The completion of `last` will run a scheduling pass,
  /// so submitting another task to a busy stream needs none.
  alignas(detail::cache_line_bytes) std::atomic<bool> busy{false};
  alignas(detail::cache_line_bytes) LocalTask* last = nullptr;  ///< The newest task, until it retires.
  // The error and the leading core of the last task, once it has retired. The next task inherits both.
  detail::FailurePtr error;
  unsigned core = scheduler::no_core;
};

/// A task on a device in this process. It is at once the event, the graph node, the scheduler's job and the worker's
/// work item, so that a task costs one allocation.
struct LocalTask final : detail::EventState, detail::Node, scheduler::Job, WorkItem {
  /// A `blocked` task waits for its dependencies, and a `waiting` one for the scheduler. A `finished` one has started
  /// early, and cannot retire before its dependencies have.
  enum class Stage : std::uint8_t { blocked, waiting, running, finished, retired };

  /// What the task needs in order to run. It is freed when the task completes, even if the event lives on.
  struct Payload {
    void clear() { [[maybe_unused]] const Payload dropped = std::move(*this); }

    std::vector<detail::Argument> arguments;
    std::vector<detail::Operand> operands;
    std::shared_ptr<const detail::ErasedKernel> closure;
    std::shared_ptr<detail::ResultStorage> result;
  };

  /// Moves the payload out of `call`.
  LocalTask(Dispatcher& owner, detail::Call& call)
      : dispatcher(owner), payload{std::move(call.arguments), {}, std::move(call.closure), std::move(call.result)} {}

  /// Prefetches the task except for its first cache line, which a waiter may be polling. `task` may be null or freed.
  static void prefetch(const LocalTask* task) {
    constexpr std::size_t skipped = detail::cache_line_bytes;
    if (task) detail::prefetch_to_write(reinterpret_cast<const char*>(task) + skipped, sizeof(LocalTask) - skipped);
  }
  /// Prefetches that first line, and the line before it, which holds the reference count.
  void prefetch_completion_flag() const {
    detail::prefetch_to_write(reinterpret_cast<const char*>(this) - detail::cache_line_bytes,
                              2 * detail::cache_line_bytes);
  }

  /// Returns the planned size of the result, or 0 if the task has none.
  std::size_t result_bytes() const {
    return payload.result ? detail::saturating_multiply(plan.result_size, kernel->parameters.back().element_bytes) : 0;
  }
  /// A tenant's scratch is zeroed, because stale contents could reveal another tenant's data.
  detail::Block::Contents scratch_contents() const {
    return tenant ? detail::Block::Contents::zeros : detail::Block::Contents::any;
  }

  bool cancel() override;
  void withdraw() override;
  void run(Worker& worker) override;
  /// Returns the dispatcher, or null if the task has completed, after which the dispatcher may be gone.
  std::shared_ptr<Dispatcher> dispatcher_unless_ended();

  Dispatcher& dispatcher;
  LocalTask* next = nullptr;        // links the submission queue, and later the lists of a scheduling pass
  [[no_unique_address]] Plan plan;  // the small members below fill its padding
  Stage stage = Stage::blocked;
  bool notified_early = false;  // set if the event completed before retirement: cancelled, or planning failed
  std::atomic<bool> stop_requested{false};
  unsigned external_events = 0;                   // the number of incomplete dependencies elsewhere
  std::shared_ptr<LocalTask> self;                // keeps the task alive until it retires
  LocalStream* stream = nullptr;                  // cleared when a later task joins the stream
  std::vector<std::shared_ptr<LocalTask>> after;  // dependencies on this device, until the task is in the graph
  const detail::ErasedKernel* kernel = nullptr;
  detail::Clock::time_point submitted;
  std::size_t host_input_bytes = 0;
  Preemption* suspension = nullptr;  // set while the task is suspended
  std::vector<BufferUse> buffers;
  Payload payload;
};

/// Finds the task's kernel, runs its plan, and computes the task's demand within the limits of `device` or of the
/// task's tenant. Throws if the task can never run.
void plan_task(LocalTask& task, const detail::Call& call, const Registry& kernels, const DeviceInfo& device);

/// Returns a message that explains why `bytes` don't fit in `memory`, which is a tenant's quota or the device's budget.
std::string describe_shortage(std::size_t bytes, const scheduler::MemoryBudget& memory, bool is_quota);

}  // namespace yoke::local
