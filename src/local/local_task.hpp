#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "core/backend.hpp"
#include "core/block.hpp"
#include "core/dependencies.hpp"
#include "core/event_state.hpp"
#include "local/engine.hpp"
#include "local/workers.hpp"
#include "scheduler/share.hpp"

namespace yoke::local {

class Dispatcher;

/// A tenant's share. The dispatcher frees it when it has no holders: the tenant, its tasks and its allocations.
struct Account : scheduler::Share {
  Account(Policy policy, const detail::Quota& quota)
      : Share(policy, quota.threads, quota.memory_bytes), backlog_limit(quota.backlog_bytes) {}

  std::atomic<std::size_t> holders{1};
  std::size_t backlog_bytes = 0;
  std::size_t backlog_limit;
};

/// A buffer's memory, from the request on. The dispatcher frees it when it has neither a handle nor users.
struct Allocation : scheduler::Job {
  std::shared_ptr<detail::EventState> answer = std::make_shared<detail::EventState>();
  std::unique_ptr<Storage> storage;
  detail::AccessMap accesses;
  std::size_t users = 0;
  bool has_handle = true;
};

struct BufferUse {
  Allocation* allocation = nullptr;
  detail::AccessMap::Access access;
};

struct LocalTask;

/// Changed only under the dispatcher's lock.
struct LocalStream {
  /// Whether `last` is set. Its end will bring a turn, so a task that must follow it needs none of its own.
  alignas(detail::cache_line_bytes) std::atomic<bool> busy{false};
  alignas(detail::cache_line_bytes) LocalTask* last = nullptr;  ///< Until it retires.
  // What the last task left behind.
  detail::FailurePtr doom;
  unsigned core = scheduler::no_core;
};

/// One task in all its roles, so that it costs one allocation.
struct LocalTask final : detail::EventState, detail::Node, scheduler::Job, Errand {
  enum class Stage : std::uint8_t { blocked, waiting, running, retired };

  /// What the task needs to run. It goes when the task ends, however long the event lives.
  struct Payload {
    void clear() { [[maybe_unused]] const Payload dropped = std::move(*this); }

    std::vector<detail::Argument> arguments;
    std::vector<detail::Operand> operands;
    std::shared_ptr<const detail::ErasedKernel> closure;
    std::shared_ptr<detail::ResultStorage> result;
  };

  /// Takes over the call's payload.
  LocalTask(Dispatcher& owner, detail::Call& call)
      : dispatcher(owner), payload{std::move(call.arguments), {}, std::move(call.closure), std::move(call.result)} {}

  /// All but the first line, which a waiter may be polling. `task` may be null or gone.
  static void prefetch(const LocalTask* task) {
    constexpr std::size_t skipped = detail::cache_line_bytes;
    if (task) detail::prefetch_to_write(reinterpret_cast<const char*>(task) + skipped, sizeof(LocalTask) - skipped);
  }
  /// That line, and the count of references before it.
  void prefetch_end() const {
    detail::prefetch_to_write(reinterpret_cast<const char*>(this) - detail::cache_line_bytes,
                              2 * detail::cache_line_bytes);
  }

  /// As planned; 0 if it has no result.
  std::size_t result_bytes() const {
    return payload.result ? detail::saturating_multiply(plan.result_size, kernel->parameters.back().element_bytes) : 0;
  }
  /// Stale scratch could show one tenant what another has left there.
  detail::Block::Contents scratch_contents() const {
    return share ? detail::Block::Contents::zeros : detail::Block::Contents::any;
  }

  bool cancel() override;
  void run(unsigned core) override;

  Dispatcher& dispatcher;
  LocalTask* next = nullptr;  // in the intake, and later in one of the dispatcher's lists
  Stage stage = Stage::blocked;
  bool notified_early = false;
  std::atomic<bool> stop_requested{false};
  std::shared_ptr<LocalTask> self;                // until it retires
  LocalStream* stream = nullptr;                  // until another task follows it there
  std::vector<std::shared_ptr<LocalTask>> after;  // those of this device, until it is in the graph
  unsigned outside_events = 0;                    // the others
  const detail::ErasedKernel* kernel = nullptr;
  detail::Clock::time_point submitted;
  std::size_t carried_bytes = 0;
  Plan plan;
  std::vector<BufferUse> buffers;
  Payload payload;
};

/// Finds the kernel, runs its plan, and works out the task's demand on `device`, or on its share of that. Throws if it
/// can never run.
void plan_task(LocalTask& task, const detail::Call& call, const Registry& kernels, const DeviceInfo& device);

/// Says why `bytes` don't fit `memory`, which is a client's quota or else the device's budget.
std::string describe_shortage(std::size_t bytes, const scheduler::Memory& memory, bool is_quota);

}  // namespace yoke::local
