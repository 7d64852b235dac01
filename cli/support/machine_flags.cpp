#include "support/machine_flags.hpp"

#include "support/flags.hpp"

namespace yoke::cli {

void MachineFlags::add_to(CLI::App& command) {
  devices.add_to(command);
  CLI::Option* given =
      command
          .add_option("--rank-weights", rank_weights, "Each MPI rank's share of the work (default: YOKE_RANK_WEIGHTS)")
          ->delimiter(',')
          ->type_name("W,W")
          ->group("Device");
  command.add_flag("--balance", balances, "Weight the devices by their speed on a short trial")
      ->excludes(given)
      ->group("Device");
}

void work_on_machine(const MachineFlags& flags, const std::function<void(const grid::Machine&, OutputErrors&)>& work) {
  DeviceSetup setup(flags.devices, true);
  with_usage_errors([&] {
    try {
      const grid::Machine machine({flags.devices.chosen_specs(), flags.rank_weights, setup.options()});
      if (machine.ranks() == 1) refuse_unjoined_task();
      OutputErrors errors;
      work(machine, errors);
      if (machine.rank() != 0) return;
      errors.attempt([&] { setup.finish(); });
      errors.throw_if_any();
    } catch (const grid::SharedError& error) {
      if (error.rank == 0) throw;
    }
  });
}

}  // namespace yoke::cli
