// Replaces cli/commands.cpp in the demo's command, which has only `yoke align` and `yoke devices`.

#include "commands.hpp"

#include "yoke/align/align.hpp"

namespace yoke::cli {

void add_all_commands(CLI::App& program) {
  add_align_command(program);
  add_devices_command(program);
}

void register_all_kernels(Registry& registry) { align::register_kernels(registry); }

}  // namespace yoke::cli
