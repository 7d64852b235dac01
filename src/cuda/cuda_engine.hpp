#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "cuda/context_thread.hpp"
#include "cuda/gpu_resources.hpp"
#include "local/engine.hpp"
#include "yoke/cuda.hpp"

namespace yoke::cuda {

/// The engine of a GPU device. Each running task has a CUDA stream to itself. A worker copies the task's inputs to the
/// GPU, calls the kernel's `cuda` function, and sleeps until the stream is idle. A completed task therefore has no work
/// left on the GPU. Only a task that is enqueued early makes its stream wait for others.
class CudaEngine final : public local::Engine {
 public:
  CudaEngine(std::string name, Gpu gpu, unsigned streams, std::size_t wanted_bytes);
  ~CudaEngine() override;

  std::size_t budget_bytes() const { return resources_->budget_bytes(); }

  int gpu_number() const { return gpu_.number; }
  /// Lets another GPU reach this device's memory directly, if the hardware allows it. That makes peer copies faster.
  void allow_access_from(int peer);

  std::string model() const override { return gpu_.model; }
  std::unique_ptr<local::Storage> allocate(std::size_t bytes, detail::Block::Contents contents) override;
  Plan plan(const detail::ErasedKernel& kernel, std::span<detail::Operand> operands) const override;
  local::ExecutionResult execute(local::LocalTask& task, const local::Assignment& assignment) override;
  void interrupt(unsigned core) override { *resources_->slot(core).stop_flag = 1; }

 private:
  class GpuStorage;

  /// Runs `operation` on the context thread and waits for it. Throws its error, or `DeviceLost` if the GPU is lost.
  void run_on_service_stream(const std::function<void(StagedStream&)>& operation);
  void free_later(std::byte* memory);
  /// Makes CUDA calls that can fail only if the GPU is unusable, and marks the GPU as lost if they do.
  void call_or_mark_lost(const std::function<void()>& calls);

  std::string name_;
  Gpu gpu_;
  std::optional<GpuResources> resources_;
  /// Counts the buffers that are still queued to be freed, although the scheduler already treats their memory as free.
  std::atomic<std::size_t> unfreed_buffers_{0};
  ContextThread context_thread_;
};

}  // namespace yoke::cuda
