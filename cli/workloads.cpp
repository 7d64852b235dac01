// Lists the scientific tools. A new tool adds its subcommand and its kernels here.

#include "commands.hpp"
#include "yoke/align/align.hpp"
#include "yoke/heat/solver.hpp"
#include "yoke/npb/npb.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::cli {

void add_workload_commands(CLI::App& program) {
  add_align_command(program);
  add_phylo_command(program);
  add_heat_command(program);
  add_solvate_command(program);
  add_npb_command(program);
}

void register_workload_kernels(Registry& registry) {
  align::register_kernels(registry);
  phylo::register_kernels(registry);
  heat::register_kernels(registry);
  solvate::register_kernels(registry);
  npb::register_kernels(registry);
}

}  // namespace yoke::cli
