// Replaces cli/commands.cpp in the demo's command, which has only `yoke align` and `yoke devices`.

#include "commands.hpp"

#include "yoke/align/align.hpp"

namespace yoke::cli {

std::vector<Command> all_commands() { return {{"align", add_align_command}, {"devices", add_devices_command}}; }

void register_all_kernels(Registry& registry) { align::register_kernels(registry); }

}  // namespace yoke::cli
