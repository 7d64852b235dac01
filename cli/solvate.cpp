// `yoke solvate`: groups the subcommands in solvate/, and defines the options that they share.

#include "commands.hpp"
#include "solvate/subcommands.hpp"

namespace yoke::cli {

void SoluteFlags::add_to(CLI::App& command) {
  command.add_option("PRMTOP", topology, "AMBER topology of the solute alone, plain or compressed")
      ->required()
      ->type_name("");
  command.add_option("COORDINATES", coordinates, "An inpcrd or rst7 file, or conformers as PDB, SDF or mol2")
      ->required()
      ->type_name("");
}

void SoluteFlags::check(std::vector<std::string> outputs) const {
  if (topology == "-" && coordinates == "-") throw UsageError("only one input can be standard input");
  outputs.push_back(devices.trace_path);
  check_distinct(outputs, std::array{topology, coordinates});
}

CLI::Option* add_solvate_precision(CLI::App& command, Precision& precision) {
  return add_precision(command, precision, "Of the pairs with water; sums are always double");
}

void add_solvate_command(CLI::App& program) {
  CLI::App& group = *program.add_subcommand("solvate", "Small molecules in water")->require_subcommand(1);
  add_solvate_hydration(
      *group.add_subcommand("hydration", "Compute the hydration free energy, and the conformers' shares"));
  add_solvate_run(*group.add_subcommand("run", "Sample conformers in droplets of water, and print their energies"));
  add_solvate_energy(*group.add_subcommand("energy", "Print the energy terms and forces of given coordinates"));
}

}  // namespace yoke::cli
