// Replaces workloads.cpp and workload_kernels.cpp in a build without the scientific tools.

#include "commands.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::cli {

std::vector<Command> workload_commands() { return {}; }

void register_workload_kernels(Registry& registry) { grid::register_kernels(registry); }

}  // namespace yoke::cli
