#include "cuda/running_task.hpp"

#include <variant>

#include "local/dispatcher.hpp"

namespace yoke::cuda {

using detail::Operand;

std::optional<local::ExecutionResult::KernelTime> RunningTask::run() {
  if (task_.early) {
    for (const std::shared_ptr<detail::Fence>& fence : task_.early->fences)
      static_cast<EventFence&>(*fence).hold_up(stream());
  }
  if (task_.kernel->is_transfer) {
    transfer();
    return std::nullopt;
  }
  // Clear the flag first and check afterwards, so that a cancellation at any moment leaves it set.
  *slot_.stop_flag = 0;
  if (task_.stop_requested) *slot_.stop_flag = 1;

  std::vector<Operand>& operands = task_.payload.operands;
  slot_.began.record(stream());
  prepare_operands();
  slot_.kernel_began.record(stream());
  task_.kernel->cuda(*this, operands);
  slot_.kernel_ended.record(stream());
  // A result reaches the host only later, and a dependant may need it there.
  if (task_.early && task_.result_bytes() == 0) {
    fence_ = std::make_shared<EventFence>(slot_.kernel_ended);
    task_.dispatcher.task_enqueued(task_, fence_);
  }
  if (task_.payload.result) {
    slot_.staged_stream.read(operands.back().data, task_.payload.result->resize(operands.back().size));
  } else {
    slot_.staged_stream.wait();
  }
  return {{slot_.kernel_began.since(slot_.began), slot_.kernel_ended.since(slot_.kernel_began)}};
}

void RunningTask::transfer() {
  const Operand source = task_.payload.operands[0];
  std::byte* destination = task_.payload.operands[1].data;
  StagedStream& staged_stream = slot_.staged_stream;
  if (task_.payload.result) return staged_stream.read(source.data, task_.payload.result->resize(source.size));
  if (!is_host_input(0)) return staged_stream.move(source.data, destination, source.size);
  staged_stream.write({source.data, source.size}, destination);
  staged_stream.wait();
}

void RunningTask::prepare_operands() {
  std::vector<Operand>& operands = task_.payload.operands;
  for (std::size_t index = 0; index < task_.payload.arguments.size(); ++index) {
    if (!is_host_input(index)) continue;
    std::byte* copy = allocate(operands[index].size).data();
    slot_.staged_stream.write({operands[index].data, operands[index].size}, copy);
    operands[index].data = copy;
  }
  scratch_ = allocate(task_.plan.scratch_bytes);
  if (task_.scratch_contents() == detail::Block::Contents::zeros) zero(scratch_.data(), scratch_.size());
  if (!task_.payload.result) return;
  const std::span<std::byte> result = allocate(task_.result_bytes());
  zero(result.data(), result.size());
  operands.back() = {result.data(), result.size()};
}

bool RunningTask::is_host_input(std::size_t argument) const {
  return task_.kernel->parameters[argument].role == detail::Role::in &&
         std::holds_alternative<detail::HostBytes>(task_.payload.arguments[argument]);
}

std::span<std::byte> RunningTask::allocate(std::size_t bytes) {
  std::byte*& memory = allocations_.emplace_back();
  memory = resources_.allocate(bytes, slot_.staged_stream);
  return {memory, bytes};
}

void RunningTask::abandon() {
  *slot_.stop_flag = 1;  // its results are unwanted, and it may be waiting for a launch that never came
  check(cudaSetDevice(gpu_.number), "cudaSetDevice");  // this may be the call that failed in `execute`
  slot_.staged_stream.wait();
}

void RunningTask::free_memory() {
  for (std::byte* memory : allocations_) GpuResources::free(memory, slot_.staged_stream);
}

void RunningTask::throw_if_cancelled() const {
  if (task_.stop_requested) throw Cancelled("cancelled while running");
}

}  // namespace yoke::cuda
