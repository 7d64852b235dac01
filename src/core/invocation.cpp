#include "core/invocation.hpp"

#include <algorithm>
#include <utility>

#include "core/block.hpp"
#include "yoke/server.hpp"

namespace yoke {
namespace {

thread_local const char* current_kernel = nullptr;

}  // namespace

const char* running_kernel() noexcept { return current_kernel; }

namespace detail {

RunningKernelScope::RunningKernelScope(const char* name) : before_(std::exchange(current_kernel, name)) {}

RunningKernelScope::~RunningKernelScope() { current_kernel = before_; }

Operand operand_of(const Argument& argument) {
  if (const auto* buffer = std::get_if<DeviceBytes>(&argument)) return {nullptr, buffer->size};
  const auto* value = std::get_if<ValueBytes>(&argument);
  const std::span<const std::byte> bytes = value ? *value : std::get<HostBytes>(argument).bytes;
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};  // kernels see it as const
}

std::optional<Plan> try_plan(const std::function<Plan(std::span<Operand>)>& plan, const Call& call) {
  if (!plan) return Plan();
  std::vector<Operand> operands(call.signature.parameters.size());
  std::ranges::transform(call.arguments, operands.begin(), operand_of);
  try {
    return plan(operands);
  } catch (...) {
    return std::nullopt;
  }
}

void run_on_team(const ErasedKernel& kernel, Team& team, std::span<Operand> operands, ResultStorage* result,
                 const Plan& plan) {
  const RunningKernelScope scope(kernel.name.c_str());
  const bool returns_array = result != nullptr && !kernel.returns_value;
  const std::size_t result_bytes = returns_array ? plan.result_size * kernel.parameters.back().element_bytes : 0;
  if (returns_array && plan.shrinks_result) {
    const Block space(result_bytes, Block::Contents::any);
    operands.back() = {space.data(), result_bytes};
    kernel.cpu(team, operands);
    const std::span<std::byte> kept = result->resize(operands.back().size);
    std::ranges::copy(space.bytes().first(kept.size()), kept.begin());
    return;
  }
  if (returns_array) {
    const std::span<std::byte> space = result->resize(result_bytes);
    operands.back() = {space.data(), space.size()};
  } else if (result) {
    operands.back().data = reinterpret_cast<std::byte*>(result);
  }
  kernel.cpu(team, operands);
  if (returns_array) result->resize(operands.back().size);
}

}  // namespace detail
}  // namespace yoke
