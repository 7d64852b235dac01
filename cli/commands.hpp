#pragma once

#include <CLI/App.hpp>

#include "yoke/registry.hpp"

namespace yoke::cli {

// Each adds a subcommand, which runs when `program` has parsed its arguments.
void add_align_command(CLI::App& program);
void add_bench_command(CLI::App& program);
void add_devices_command(CLI::App& program);
void add_heat_command(CLI::App& program);
void add_npb_command(CLI::App& program);
void add_phylo_command(CLI::App& program);
void add_serve_command(CLI::App& program);
void add_solvate_command(CLI::App& program);
void add_status_command(CLI::App& program);

/// Those of the tools that this build has.
void add_workload_commands(CLI::App& program);

void register_bench_kernels(Registry& registry);
void register_workload_kernels(Registry& registry);

}  // namespace yoke::cli
