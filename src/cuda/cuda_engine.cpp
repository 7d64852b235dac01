#include "cuda/cuda_engine.hpp"

#include <fmt/format.h>

#include "core/saturating.hpp"
#include "cuda/running_task.hpp"
#include "local/float_mode.hpp"

namespace yoke::cuda {

class CudaEngine::CardStorage final : public local::Storage {
 public:
  CardStorage(CudaEngine& engine, std::size_t bytes) : engine_(engine), size_(bytes) {}
  CardStorage(const CardStorage&) = delete;
  CardStorage& operator=(const CardStorage&) = delete;
  ~CardStorage() override {
    if (data_) engine_.free_later(data_);
  }

  void obtain(detail::Block::Contents contents) {
    engine_.serve([&](Lane& lane) {
      data_ = engine_.fittings_->allocate(size_, lane);
      if (contents != detail::Block::Contents::zeros) return;  // the last `fill` will wait
      check(cudaMemsetAsync(data_, 0, size_, lane.stream()), "cudaMemsetAsync");
      lane.wait();
    });
  }

  std::span<std::byte> bytes() const override { return {data_, size_}; }

  void fill(std::size_t offset, std::span<const std::byte> contents) override {
    engine_.serve([&](Lane& lane) {
      lane.write(contents, data_ + offset);
      if (offset + contents.size() == size_) lane.wait();
    });
  }

 private:
  CudaEngine& engine_;
  std::byte* data_ = nullptr;
  std::size_t size_;
};

CudaEngine::CudaEngine(std::string name, Card card, unsigned streams, std::size_t wanted_bytes)
    : Engine(DeviceKind::cuda), name_(std::move(name)), card_(std::move(card)) {
  steward_.call([&] { fittings_.emplace(card_, streams, wanted_bytes); });
}

CudaEngine::~CudaEngine() {
  steward_.post([this] {
    insist([this] { fittings_->service_lane().wait(); });
    fittings_.reset();
  });
}

void CudaEngine::insist(const std::function<void()>& calls) {
  try {
    calls();
  } catch (const Error& error) {
    lose(detail::make_failure(ErrorCode::device_lost,
                              fmt::format("{} is lost until this process starts anew: {}", name_, error.what())));
  }
}

// CUDA repeats a fatal error on every later call. So if the stream drains after a failure, that was not fatal.
void CudaEngine::serve(const std::function<void(Lane&)>& chore) {
  steward_.call([&] {
    Lane& lane = fittings_->service_lane();
    try {
      if (!loss()) chore(lane);
    } catch (const Error&) {
      insist([&] { lane.wait(); });
      if (!loss()) throw;
    }
  });
  if (const detail::FailurePtr lost = loss()) detail::raise(*lost);
}

void CudaEngine::free_later(std::byte* memory) {
  ++unfreed_buffers_;
  steward_.post([this, memory] {
    insist([&] { Fittings::free(memory, fittings_->service_lane()); });
    --unfreed_buffers_;
  });
}

std::unique_ptr<local::Storage> CudaEngine::allocate(std::size_t bytes, detail::Block::Contents contents) {
  auto storage = std::make_unique<CardStorage>(*this, bytes);
  if (bytes > 0) storage->obtain(contents);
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

local::Execution CudaEngine::execute(local::LocalTask& task, local::Workers& /*workers*/,
                                     std::span<const unsigned> cores) {
  if (const detail::FailurePtr lost = loss()) return {lost};
  RunningTask running(task, card_, *fittings_, fittings_->station(cores[0]));
  local::Execution execution;
  try {
    const local::FloatModeScope mode(FE_DFL_MODE);
    check(cudaSetDevice(card_.number), "cudaSetDevice");
    if (unfreed_buffers_ > 0 && task.demand.least_bytes() > 0) steward_.call([] {});
    execution.kernel = running.run();
  } catch (...) {
    execution.failure = detail::current_failure(task.kernel->name);
  }
  insist([&] {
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
