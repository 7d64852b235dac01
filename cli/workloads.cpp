// Lists the scientific tools. A new tool adds its subcommand and its kernels here.

#include "commands.hpp"
#include "yoke/align/align.hpp"
#include "yoke/heat/solver.hpp"
#include "yoke/npb/npb.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::cli {

std::vector<Command> workload_commands() {
  return {{"align", add_align_command},     {"phylo", add_phylo_command}, {"heat", add_heat_command},
          {"solvate", add_solvate_command}, {"npb", add_npb_command},     {"fc", add_fc_command, run_fortran_compiler},
          {"check", add_check_command}};
}

void register_workload_kernels(Registry& registry) {
  align::register_kernels(registry);
  phylo::register_kernels(registry);
  heat::register_kernels(registry);
  solvate::register_kernels(registry);
  npb::register_kernels(registry);
}

}  // namespace yoke::cli
