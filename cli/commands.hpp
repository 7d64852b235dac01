#pragma once

#include <CLI/App.hpp>
#include <string_view>
#include <vector>

#include "all_kernels.hpp"

namespace yoke::cli {

// Each of these adds a subcommand, which runs once `program` has parsed the arguments.
void add_align_command(CLI::App& program);
void add_bench_command(CLI::App& program);
void add_check_command(CLI::App& program);
void add_devices_command(CLI::App& program);
void add_fc_command(CLI::App& program);
void add_heat_command(CLI::App& program);
void add_npb_command(CLI::App& program);
void add_phylo_command(CLI::App& program);
void add_serve_command(CLI::App& program);
void add_solvate_command(CLI::App& program);
void add_status_command(CLI::App& program);

/// A subcommand's name, and the function that adds it.
struct Command {
  std::string_view name;
  void (*add)(CLI::App& program);
  /// If set, this runs the subcommand in place of the parser. It gets the arguments from the subcommand's name on.
  void (*run_unparsed)(char** arguments) = nullptr;
};

[[noreturn]] void run_fortran_compiler(char** arguments);

/// Returns the subcommands of the scientific tools, or none if this build has no tools.
std::vector<Command> workload_commands();
std::vector<Command> all_commands();

}  // namespace yoke::cli
