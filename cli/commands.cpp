// Lists the subcommands and the kernels of the whole command.

#include "commands.hpp"

namespace yoke::cli {

void add_all_commands(CLI::App& program) {
  add_workload_commands(program);
  add_serve_command(program);
  add_status_command(program);
  add_devices_command(program);
  add_bench_command(program);
}

void register_all_kernels(Registry& registry) {
  register_workload_kernels(registry);
  register_bench_kernels(registry);
}

}  // namespace yoke::cli
