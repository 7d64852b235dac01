// Lists the scientific tools. A new tool adds its subcommand here, and its kernels in workload_kernels.cpp.

#include "commands.hpp"

namespace yoke::cli {

std::vector<Command> workload_commands() {
  return {{"align", add_align_command},     {"phylo", add_phylo_command}, {"heat", add_heat_command},
          {"solvate", add_solvate_command}, {"npb", add_npb_command},     {"fc", add_fc_command, run_fortran_compiler},
          {"check", add_check_command}};
}

}  // namespace yoke::cli
