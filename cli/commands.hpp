#pragma once

#include <CLI/App.hpp>

#include "yoke/registry.hpp"

namespace yoke::cli {

// Each of these adds a subcommand, which runs once `program` has parsed the arguments.
void add_align_command(CLI::App& program);
void add_bench_command(CLI::App& program);
void add_devices_command(CLI::App& program);
void add_heat_command(CLI::App& program);
void add_npb_command(CLI::App& program);
void add_phylo_command(CLI::App& program);
void add_serve_command(CLI::App& program);
void add_solvate_command(CLI::App& program);
void add_status_command(CLI::App& program);

/// Adds the subcommands of the scientific tools, or none if this build has no tools.
void add_workload_commands(CLI::App& program);
void add_all_commands(CLI::App& program);

void register_bench_kernels(Registry& registry);
void register_workload_kernels(Registry& registry);
/// Every device that the command opens gets all kernels, so that a server can run any subcommand's tasks.
void register_all_kernels(Registry& registry);

}  // namespace yoke::cli
