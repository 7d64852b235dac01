#include "pool/pool_task.hpp"

#include <algorithm>
#include <cmath>

#include "core/invocation.hpp"
#include "core/saturating.hpp"
#include "pool/router.hpp"

namespace yoke::pool {
namespace {

/// Tasks without work count as equal, so that they are still spread over the devices.
void set_work(scheduler::Demand& demand, Pool::Work work) {
  const auto positive = [](double amount) { return amount > 0 && std::isfinite(amount) ? amount : 1; };
  demand.work = positive(work.on_cpu);
  demand.gpu_work_factor = positive(work.on_gpu) / demand.work;
}

/// Returns the scratch and the result of a task on one thread.
std::size_t planned_bytes(const Plan& plan, const detail::Call& call) {
  const std::size_t element_bytes = call.result ? call.signature.parameters.back().element_bytes : 0;
  return detail::saturating_add(detail::saturating_add(plan.scratch_bytes, plan.scratch_bytes_per_thread),
                                detail::saturating_multiply(plan.result_size, element_bytes));
}

}  // namespace

PoolTask::PoolTask(Pool::Work work, MakeCall make, std::shared_ptr<detail::ResultStorage> result)
    : payload{.call = {.result = std::move(result)}, .make = std::move(make)} {
  set_work(demand, work);
}

PoolTask::PoolTask(detail::Call&& call, const detail::ErasedKernel* kernel) : payload{std::move(call)} {
  detail::Call& own = payload.call;
  for (std::size_t index = 0; index < own.arguments.size(); ++index) {
    if (const auto* host = std::get_if<detail::HostBytes>(&own.arguments[index])) host_bytes += host->bytes.size();
    // The handle is dropped, because it would keep the pool open.
    if (auto* slice = std::get_if<detail::DeviceBytes>(&own.arguments[index])) {
      payload.replicated.push_back({index, static_cast<ReplicatedHandle&>(*slice->handle).replicas});
      slice->handle = nullptr;
    }
  }
  const Plan plan = kernel ? detail::try_plan(kernel->plan, own).value_or(Plan()) : Plan();
  set_work(demand,
           own.work_on_cpu > 0 || own.work_on_gpu > 0 ? Pool::Work(own.work_on_cpu, own.work_on_gpu) : plan.work);
  demand.priority = own.priority;
  min_bytes_on_cpu = detail::saturating_add(host_bytes, planned_bytes(plan, own));
  // A GPU that has a plan of its own refuses what it cannot hold.
  min_bytes_on_gpu = kernel && kernel->cuda_plan ? host_bytes : min_bytes_on_cpu;
}

bool PoolTask::cancel() {
  const std::shared_ptr<Router> owner = router.lock();
  return owner && owner->cancel(*this);
}

detail::Call PoolTask::call_for(std::size_t index, const Device& device) const {
  detail::Call call = payload.make ? payload.make(index) : payload.call;
  call.result = payload.call.result;
  for (const auto& [argument, replicas] : payload.replicated) {
    auto& slice = std::get<detail::DeviceBytes>(call.arguments[argument]);
    const detail::DeviceBytes copy = replicas->on(device).value();
    slice = {copy.handle, copy.offset + slice.offset, slice.size};
  }
  return call;
}

bool PoolTask::fits_memory(const DeviceInfo& info) const {
  return (info.kind == DeviceKind::cpu ? min_bytes_on_cpu : min_bytes_on_gpu) <= info.memory_bytes;
}

bool PoolTask::will_fit(const Device& device, const DeviceInfo& info) const {
  // A copy may end between the two questions, so their order matters.
  return fits_memory(info) && std::ranges::all_of(payload.replicated, [&](const auto& argument) {
           return argument.replicas->is_due_on(device) || argument.replicas->is_on(device);
         });
}

bool PoolTask::fits(const Device& device, const DeviceInfo& info) const {
  return fits_memory(info) && std::ranges::all_of(payload.replicated, [&](const auto& argument) {
           return argument.replicas->is_on(device);
         });
}

}  // namespace yoke::pool
