#pragma once

#include "local/engine.hpp"

namespace yoke::cpu {

/// The engine of a CPU device. It keeps buffers in host memory, and runs each kernel on a `CpuTeam` of workers.
class CpuEngine final : public local::Engine {
 public:
  CpuEngine() : Engine(DeviceKind::cpu) {}

  std::string model() const override;
  std::unique_ptr<local::Storage> allocate(std::size_t bytes, detail::Block::Contents contents) override;
  Plan plan(const detail::ErasedKernel& kernel, std::span<detail::Operand> operands) const override;
  local::ExecutionResult execute(local::LocalTask& task, const local::Assignment& assignment) override;
};

}  // namespace yoke::cpu
