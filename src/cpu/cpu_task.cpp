#include "cpu/cpu_task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "cpu/cpu_team.hpp"
#include "cpu/dispatcher.hpp"
#include "cpu/float_mode.hpp"
#include "yoke/units.hpp"

namespace yoke::cpu {
namespace {

std::size_t result_bytes(const CpuTask& task) {
  if (!task.payload.result) return 0;
  return detail::saturating_multiply(task.plan.result_size, task.kernel->parameters.back().element_bytes);
}

}  // namespace

bool CpuTask::cancel() {
  std::shared_ptr<Dispatcher> owner;
  {
    // Whoever announces the end keeps the dispatcher alive until then. Afterwards it may be gone.
    const std::scoped_lock guard(announcement_lock());
    if (ended()) return false;
    owner = dispatcher.shared_from_this();
  }
  return owner->cancel(*this);
}

void CpuTask::run(unsigned core) { dispatcher.run(*this, core); }

void plan_task(CpuTask& task, const detail::Call& call, const Registry& kernels, unsigned cores,
               std::size_t memory_bytes) {
  task.kernel = task.payload.closure ? task.payload.closure.get() : &kernels.find(call.signature);
  if (task.kernel->plan) task.plan = task.kernel->plan(task.payload.operands);

  const Plan& plan = task.plan;
  if (!std::isfinite(plan.work) || plan.work < 0) {
    throw InvalidArgument(fmt::format("the plan's work is {}; it must be finite and not negative", plan.work));
  }
  if (call.threads > cores) {
    throw InvalidArgument(fmt::format("asks for {} threads, but the device has {}", call.threads, cores));
  }
  scheduler::Demand& demand = task.demand;
  demand.work = plan.work;
  demand.priority = call.priority;
  demand.min_threads = std::max(call.threads, 1U);
  demand.max_threads = call.threads > 0 ? call.threads : std::clamp(plan.max_threads, 1U, cores);
  if (task.kernel->is_transfer) return;
  demand.memory_bytes =
      detail::saturating_add(task.carried_bytes, detail::saturating_add(plan.scratch_bytes, result_bytes(task)));
  demand.memory_bytes_per_thread = plan.scratch_bytes_per_thread;
  if (demand.least_bytes() > memory_bytes) throw OutOfMemory(describe_shortage(demand.least_bytes(), memory_bytes, 0));
}

detail::FailurePtr execute(CpuTask& task, Workers& workers, std::span<const unsigned> cores) {
  std::vector<detail::Operand>& operands = task.payload.operands;
  detail::ResultStorage* result = task.payload.result.get();
  try {
    const FloatModeScope mode(FE_DFL_MODE);
    CpuTeam team(workers, cores, task.plan, task.stop_requested);
    if (result) {
      const std::span<std::byte> space = result->resize(result_bytes(task));
      operands.back() = {space.data(), space.size()};
    }
    task.kernel->cpu(team, operands);
    if (result) result->resize(operands.back().size);
    return nullptr;
  } catch (...) {
    return detail::current_failure(task.kernel->name);
  }
}

std::string describe_shortage(std::size_t bytes, std::size_t budget_bytes, std::size_t buffer_bytes) {
  const std::string sizes = fmt::format("needs {} ({} bytes), but the device's budget is {} ({} bytes)",
                                        format_bytes(bytes), bytes, format_bytes(budget_bytes), budget_bytes);
  if (buffer_bytes == 0) return sizes + "; give the device more memory";
  return fmt::format("{} and buffers hold {} of it; drop some, or give the device more memory", sizes,
                     format_bytes(buffer_bytes));
}

}  // namespace yoke::cpu
