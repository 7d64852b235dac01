// Allocates buffers and runs kernels on the host's cores.

#include "cpu/cpu_engine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/invocation.hpp"
#include "cpu/cpu_team.hpp"
#include "cpu/machine.hpp"
#include "local/float_mode.hpp"
#include "local/local_task.hpp"
#include "yoke/units.hpp"

namespace yoke::cpu {
namespace {

using detail::Block;

/// A buffer in host memory.
class HostStorage final : public local::Storage {
 public:
  HostStorage(std::size_t bytes, Block::Contents contents) : block_(bytes, contents) {}

  std::span<std::byte> bytes() const override { return block_.bytes(); }
  void fill(std::size_t offset, std::span<const std::byte> contents) override {
    std::ranges::copy(contents, block_.data() + offset);
  }

 private:
  Block block_;
};

}  // namespace

std::string CpuEngine::model() const { return processor_model(); }

std::unique_ptr<local::Storage> CpuEngine::allocate(std::size_t bytes, Block::Contents contents) {
  try {
    return std::make_unique<HostStorage>(bytes, contents);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(fmt::format("the system has no room for a buffer of {}", format_bytes(bytes)));
  }
}

Plan CpuEngine::plan(const detail::ErasedKernel& kernel, std::span<detail::Operand> operands) const {
  if (!kernel.cpu && kernel.has_work()) throw InvalidArgument("the kernel runs only on a GPU; choose a cuda device");
  return kernel.plan ? kernel.plan(operands) : Plan{};
}

local::ExecutionResult CpuEngine::execute(local::LocalTask& task, const local::Assignment& assignment) {
  try {
    const local::FloatModeScope mode(FE_DFL_MODE);
    CpuTeam team(task, assignment);
    detail::run_on_team(*task.kernel, team, task.payload.operands, task.payload.result.get(), task.plan);
    return {};
  } catch (...) {
    return {detail::current_failure(task.kernel->name)};
  }
}

}  // namespace yoke::cpu
