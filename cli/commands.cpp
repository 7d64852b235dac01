// Lists the subcommands of the whole command.

#include "commands.hpp"

namespace yoke::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands = workload_commands();
  commands.push_back({"serve", add_serve_command});
  commands.push_back({"status", add_status_command});
  commands.push_back({"devices", add_devices_command});
  commands.push_back({"bench", add_bench_command});
  return commands;
}

}  // namespace yoke::cli
