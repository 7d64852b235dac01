#pragma once

// Lists the kernels apart from the subcommands, so that a fuzzer can have the same list without the rest of the
// command.

#include "yoke/registry.hpp"

namespace yoke::cli {

void register_workload_kernels(Registry& registry);
/// Every device that the command opens gets all kernels, so that a server can run any subcommand's tasks.
void register_all_kernels(Registry& registry);

/// The kernel that `yoke bench latency` times.
inline constexpr Kernel<> empty_kernel{"bench.empty"};

}  // namespace yoke::cli
