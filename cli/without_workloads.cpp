// Replaces workloads.cpp in a build without the scientific tools.

#include "commands.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::cli {

void add_workload_commands(CLI::App& /*program*/) {}

void register_workload_kernels(Registry& registry) { grid::register_kernels(registry); }

}  // namespace yoke::cli
