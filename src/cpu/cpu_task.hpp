#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "core/backend.hpp"
#include "core/dependencies.hpp"
#include "core/event_state.hpp"
#include "cpu/block.hpp"
#include "cpu/workers.hpp"
#include "scheduler/job.hpp"

namespace yoke::cpu {

class Dispatcher;

/// A buffer's memory. The dispatcher frees it when it has neither a handle nor users.
struct Allocation {
  std::size_t bytes = 0;
  std::optional<Block> block;
  detail::AccessMap accesses;
  std::size_t users = 0;
  bool has_handle = true;
};

struct BufferUse {
  Allocation* allocation = nullptr;
  detail::AccessMap::Access access;
};

struct CpuTask;

struct CpuStream final : detail::StreamHandle {
  std::shared_ptr<CpuTask> last;
};

/// One task in all its roles, so that it costs one allocation.
struct CpuTask final : detail::EventState, detail::Node, scheduler::Job, Errand {
  enum class Stage : std::uint8_t { blocked, waiting, running, retired };

  /// What the task needs to run. It goes when the task ends, however long the event lives.
  struct Payload {
    detail::Call call;
    std::vector<detail::Operand> operands;
  };

  explicit CpuTask(Dispatcher& owner) : dispatcher(owner) {}

  bool cancel() override;
  void run(unsigned core) override;

  Dispatcher& dispatcher;
  CpuTask* next = nullptr;  // in the intake, and later in one of the dispatcher's lists
  Stage stage = Stage::blocked;
  bool announced_early = false;
  std::atomic<bool> stop_requested{false};
  std::shared_ptr<CpuTask> self;                // until it retires
  std::shared_ptr<CpuStream> stream;            // until it is in the graph
  std::vector<std::shared_ptr<CpuTask>> after;  // those of this device; likewise
  unsigned outside_events = 0;                  // the others
  const detail::ErasedKernel* kernel = nullptr;
  detail::Clock::time_point submitted;
  std::size_t carried_bytes = 0;
  Plan plan;
  std::vector<BufferUse> buffers;
  Payload payload;
};

/// Finds the kernel, runs its plan, and works out the task's demand on a device of `cores`. Throws if it can never run.
void plan_task(CpuTask& task, const Registry& kernels, unsigned cores, std::size_t memory_bytes);

/// Runs the kernel on this thread and the other `cores`. Returns its failure, if any.
detail::FailurePtr execute(CpuTask& task, Workers& workers, std::span<const unsigned> cores);

/// Says why `bytes` don't fit beside `buffer_bytes` of buffers.
std::string describe_shortage(std::size_t bytes, std::size_t budget_bytes, std::size_t buffer_bytes);

}  // namespace yoke::cpu
