#pragma once

#include <functional>
#include <vector>

#include "support/device_flags.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::cli {

/// The device options of commands that use distributed arrays, where every MPI rank computes a part.
struct MachineFlags {
  void add_to(CLI::App& command);

  DeviceFlags devices;
  std::vector<double> rank_weights;
  bool balances = false;
};

/// Calls `work` on every rank. If all ranks throw the same error, only rank 0 reports it. The errors that `work` keeps
/// in `errors` are thrown once the trace has been written.
void work_on_machine(const MachineFlags& flags,
                     const std::function<void(const grid::Machine& machine, OutputErrors& errors)>& work);

}  // namespace yoke::cli
