// Allocates buffers and runs tasks on a GPU, and tells fatal CUDA errors from those that fail only one operation.

#include "cuda/cuda_engine.hpp"

#include <fmt/format.h>

#include "core/invocation.hpp"
#include "core/saturating.hpp"
#include "cuda/running_task.hpp"
#include "local/float_mode.hpp"

namespace yoke::cuda {

/// A buffer in GPU memory. All its CUDA calls are made on the context thread.
class CudaEngine::GpuStorage final : public local::Storage {
 public:
  GpuStorage(CudaEngine& engine, std::size_t bytes) : engine_(engine), size_(bytes) {}
  GpuStorage(const GpuStorage&) = delete;
  GpuStorage& operator=(const GpuStorage&) = delete;
  ~GpuStorage() override {
    if (data_) engine_.free_later(data_);
  }

  void allocate(detail::Block::Contents contents) {
    engine_.run_on_service_stream([&](StagedStream& staged_stream) {
      data_ = engine_.resources_->allocate(size_, staged_stream);
      if (contents != detail::Block::Contents::zeros) return;  // the last `fill` will wait
      check(cudaMemsetAsync(data_, 0, size_, staged_stream.stream()), "cudaMemsetAsync");
      staged_stream.wait();
    });
  }

  std::span<std::byte> bytes() const override { return {data_, size_}; }

  void fill(std::size_t offset, std::span<const std::byte> contents) override {
    engine_.run_on_service_stream([&](StagedStream& staged_stream) {
      staged_stream.write(contents, data_ + offset);
      if (offset + contents.size() == size_) staged_stream.wait();
    });
  }

 private:
  CudaEngine& engine_;
  std::byte* data_ = nullptr;
  std::size_t size_;
};

CudaEngine::CudaEngine(std::string name, Gpu gpu, unsigned streams, std::size_t wanted_bytes)
    : Engine(DeviceKind::cuda), name_(std::move(name)), gpu_(std::move(gpu)) {
  context_thread_.call([&] { resources_.emplace(gpu_, streams, wanted_bytes); });
}

CudaEngine::~CudaEngine() {
  context_thread_.post([this] {
    call_or_mark_lost([this] { resources_->service_stream().wait(); });
    resources_.reset();
  });
}

void CudaEngine::call_or_mark_lost(const std::function<void()>& calls) {
  try {
    calls();
  } catch (const Error& error) {
    mark_lost(detail::make_failure(ErrorCode::device_lost,
                                   fmt::format("{} is lost until this process starts anew: {}", name_, error.what())));
  }
}

// CUDA repeats a fatal error on every later call. So if waiting for the stream succeeds after a failure, that failure
// was not fatal.
void CudaEngine::run_on_service_stream(const std::function<void(StagedStream&)>& operation) {
  context_thread_.call([&] {
    StagedStream& staged_stream = resources_->service_stream();
    try {
      if (!loss()) operation(staged_stream);
    } catch (const Error&) {
      call_or_mark_lost([&] { staged_stream.wait(); });
      if (!loss()) throw;
    }
  });
  if (const detail::FailurePtr lost = loss()) detail::raise(*lost);
}

void CudaEngine::allow_access_from(int peer) {
  if (peer != gpu_.number)
    run_on_service_stream([&](StagedStream& /*stream*/) { resources_->allow_access(gpu_.number, peer); });
}

void CudaEngine::free_later(std::byte* memory) {
  ++unfreed_buffers_;
  context_thread_.post([this, memory] {
    call_or_mark_lost([&] { GpuResources::free(memory, resources_->service_stream()); });
    --unfreed_buffers_;
  });
}

std::unique_ptr<local::Storage> CudaEngine::allocate(std::size_t bytes, detail::Block::Contents contents) {
  auto storage = std::make_unique<GpuStorage>(*this, bytes);
  if (bytes > 0) storage->allocate(contents);
  return storage;
}

Plan CudaEngine::plan(const detail::ErasedKernel& kernel, std::span<detail::Operand> operands) const {
  if (kernel.has_work() && !kernel.cuda && !kernel.is_transfer) {
    throw InvalidArgument(fmt::format("the kernel has no CUDA implementation, so {} cannot run it", name_));
  }
  const auto& function = kernel.cuda_plan ? kernel.cuda_plan : kernel.plan;
  const Plan plan = function ? function(operands) : Plan{};
  return {.work = plan.work,
          .scratch_bytes = detail::saturating_add(plan.scratch_bytes, plan.scratch_bytes_per_thread),
          .result_size = plan.result_size};
}

local::ExecutionResult CudaEngine::execute(local::LocalTask& task, const local::Assignment& assignment) {
  if (const detail::FailurePtr lost = loss()) return {lost};
  RunningTask running(task, gpu_, *resources_, resources_->slot(assignment.cores[0]));
  const detail::RunningKernelScope scope(task.kernel->name.c_str());
  local::ExecutionResult execution;
  try {
    const local::FloatModeScope mode(FE_DFL_MODE);
    check(cudaSetDevice(gpu_.number), "cudaSetDevice");
    // The task may have been granted the memory of buffers that are still queued to be freed, so wait for those.
    if (unfreed_buffers_ > 0 && task.demand.min_bytes() > 0) context_thread_.call([] {});
    execution.kernel = running.run();
  } catch (...) {
    execution.failure = detail::current_failure(task.kernel->name);
  }
  call_or_mark_lost([&] {
    if (execution.failure) running.abandon();
    running.free_memory();
  });
  if (execution.failure && loss()) {
    execution.failure =
        detail::make_failure(ErrorCode::device_lost, fmt::format("{}: {}", task.kernel->name, loss()->message));
  }
  return execution;
}

}  // namespace yoke::cuda
