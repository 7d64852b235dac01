#pragma once

// Calls a kernel's functions with a task's arguments.

#include <optional>
#include <span>

#include "yoke/detail/erased.hpp"

namespace yoke::detail {

/// Marks the current thread as running or planning a kernel, for `running_kernel`.
class RunningKernelScope {
 public:
  explicit RunningKernelScope(const char* name);
  RunningKernelScope(const RunningKernelScope&) = delete;
  RunningKernelScope& operator=(const RunningKernelScope&) = delete;
  ~RunningKernelScope();

 private:
  const char* before_;
};

/// Returns an argument as an operand. That of a buffer has only a size.
Operand operand_of(const Argument& argument);

/// Calls `plan` without a device. Returns nothing if it rejects the arguments, which the device will then report.
std::optional<Plan> try_plan(const std::function<Plan(std::span<Operand>)>& plan, const Call& call);

/// Calls the kernel's `cpu` function. If there is a `result`, it first makes that the last operand.
void run_on_team(const ErasedKernel& kernel, Team& team, std::span<Operand> operands, ResultStorage* result,
                 const Plan& plan);

}  // namespace yoke::detail
