#pragma once

#include <optional>
#include <vector>

#include "cuda/event_fence.hpp"
#include "cuda/gpu_resources.hpp"
#include "local/local_task.hpp"
#include "yoke/cuda.hpp"

namespace yoke::cuda {

/// Runs one task in a stream slot, and is the `Context` that the task's kernel receives. The calling worker must have
/// made the GPU its current device.
class RunningTask final : public Context {
 public:
  RunningTask(local::LocalTask& task, const Gpu& gpu, const GpuResources& resources, StreamSlot& slot)
      : task_(task), gpu_(gpu), resources_(resources), slot_(slot) {}
  RunningTask(const RunningTask&) = delete;
  RunningTask& operator=(const RunningTask&) = delete;
  ~RunningTask() {
    if (fence_) fence_->let_go();
  }

  /// Runs the task and sleeps until it completes. Returns the kernel's time, or nothing if the task is a transfer.
  std::optional<local::ExecutionResult::KernelTime> run();
  /// Call this after a failure. It asks the work already enqueued to stop and waits for it, so none outlives the task.
  void abandon();
  /// Frees the task's GPU memory. Call it whether or not `run` has thrown.
  void free_memory();

  cudaStream_t stream() const override { return slot_.staged_stream.stream(); }
  unsigned multiprocessors() const override { return gpu_.multiprocessors; }
  std::span<std::byte> scratch() const override { return scratch_; }
  void throw_if_cancelled() const override;
  StopFlag stop_flag() const override { return reinterpret_cast<StopFlag>(slot_.stop_flag); }

 private:
  void write_bytes(std::span<const std::byte> host, std::byte* device) override {
    slot_.staged_stream.write(host, device);
  }
  void read_bytes(const std::byte* device, std::span<std::byte> host) override {
    slot_.staged_stream.read(device, host);
  }

  void transfer();
  /// Copies the host inputs to the GPU, allocates the scratch and the result, and points the operands at them.
  void prepare_operands();
  std::span<std::byte> allocate(std::size_t bytes);
  bool is_host_input(std::size_t argument) const;

  local::LocalTask& task_;
  const Gpu& gpu_;
  const GpuResources& resources_;
  StreamSlot& slot_;
  std::vector<std::byte*> allocations_;
  std::span<std::byte> scratch_;
  std::shared_ptr<EventFence> fence_;
};

}  // namespace yoke::cuda
