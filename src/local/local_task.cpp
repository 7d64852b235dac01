#include "local/local_task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/invocation.hpp"
#include "local/dispatcher.hpp"
#include "yoke/units.hpp"

namespace yoke::local {

std::shared_ptr<Dispatcher> LocalTask::dispatcher_unless_ended() {
  // The thread that completes the task keeps the dispatcher alive until `notify` returns, and this lock holds `notify`
  // up.
  const std::scoped_lock guard(notify_lock());
  return ended() ? nullptr : dispatcher.shared_from_this();
}

bool LocalTask::cancel() {
  const std::shared_ptr<Dispatcher> owner = dispatcher_unless_ended();
  return owner && owner->cancel(*this, Dispatcher::IfRunning::interrupt);
}

void LocalTask::withdraw() {
  if (const std::shared_ptr<Dispatcher> owner = dispatcher_unless_ended())
    owner->cancel(*this, Dispatcher::IfRunning::let_run);
}

void LocalTask::run(Worker& worker) { dispatcher.run(*this, &worker); }

void plan_task(LocalTask& task, const detail::Call& call, const Registry& kernels, const DeviceInfo& device) {
  const unsigned cores = task.tenant ? task.tenant->max_cores : device.threads;
  const std::size_t memory_bytes = task.tenant ? task.tenant->memory.budget : device.memory_bytes;
  task.kernel = task.payload.closure ? task.payload.closure.get() : &kernels.find(call.signature);
  const detail::RunningKernelScope scope(task.kernel->name.c_str());
  task.plan = task.dispatcher.engine().plan(*task.kernel, task.payload.operands);

  const Plan& plan = task.plan;
  if (!std::isfinite(plan.work) || plan.work < 0) {
    throw InvalidArgument(fmt::format("the plan's work is {}; it must be finite and not negative", plan.work));
  }
  if (call.threads > cores) {
    throw InvalidArgument(fmt::format("asks for {} threads, but {} has {}", call.threads,
                                      cores < device.threads ? "each client" : "the device", cores));
  }
  scheduler::Demand& demand = task.demand;
  demand.work = plan.work;
  demand.priority = call.priority;
  demand.min_threads = std::max(call.threads, 1U);
  demand.max_threads = call.threads > 0 ? call.threads : std::clamp(plan.max_threads, 1U, cores);
  if (task.kernel->is_transfer) return;
  demand.memory_bytes =
      detail::saturating_add(task.host_input_bytes, detail::saturating_add(plan.scratch_bytes, task.result_bytes()));
  demand.memory_bytes_per_thread = plan.scratch_bytes_per_thread;
  if (demand.min_bytes() <= memory_bytes) return;
  throw OutOfMemory(describe_shortage(demand.min_bytes(), {memory_bytes}, memory_bytes < device.memory_bytes));
}

std::string describe_shortage(std::size_t bytes, const scheduler::MemoryBudget& memory, bool is_quota) {
  const std::string sizes =
      fmt::format("needs {} ({} bytes), but {} is {} ({} bytes)", format_bytes(bytes), bytes,
                  is_quota ? "each client's quota" : "the device's budget", format_bytes(memory.budget), memory.budget);
  const char* remedy = is_quota ? "raise the server's --client-memory" : "give the device more memory";
  const std::size_t buffer_bytes = memory.held + memory.draining;
  if (buffer_bytes == 0) return fmt::format("{}; {}", sizes, remedy);
  return fmt::format("{} and buffers hold {} of it; drop some, or {}", sizes, format_bytes(buffer_bytes), remedy);
}

}  // namespace yoke::local
