#include "core/builtin_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace yoke::detail {
namespace {

Plan plan_copy(std::span<Operand> operands) {
  if (operands[0].size != operands[1].size) {
    throw InvalidArgument(fmt::format("the source has {} bytes and the destination {}; they must be equally large",
                                      operands[0].size, operands[1].size));
  }
  return {.work = static_cast<double>(operands[0].size)};
}

Plan plan_download(std::span<Operand> operands) {
  return {.work = static_cast<double>(operands[0].size), .result_size = operands[0].size};
}

void move_bytes(Team& /*team*/, std::span<Operand> operands) {
  if (operands[0].size > 0) std::memmove(operands[1].data, operands[0].data, operands[0].size);
}

template <class Declaration>
ErasedKernel builtin(const Declaration& kernel, Plan (*transfer_plan)(std::span<Operand>) = nullptr) {
  ErasedKernel erased{std::string(kernel.name), {kernel.parameters.begin(), kernel.parameters.end()}};
  if (transfer_plan) {
    erased.plan = transfer_plan;
    erased.cpu = move_bytes;
    erased.is_transfer = true;
  }
  return erased;
}

}  // namespace

const ErasedKernel* find_builtin(std::string_view name) {
  // The array is never destroyed, because a global device may still run transfers while the program exits.
  static const auto& builtins =
      *new std::array{builtin(copy_kernel, plan_copy), builtin(download_kernel, plan_download),
                      builtin(clear_failure_kernel), builtin(settle_kernel), builtin(mark_kernel)};
  const auto* found = std::ranges::find(builtins, name, &ErasedKernel::name);
  return found == builtins.end() ? nullptr : found;
}

}  // namespace yoke::detail
