#pragma once

#include <CLI/CLI.hpp>

#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::cli {

/// The options that the subcommands of `yoke solvate` share.
struct SoluteFlags {
  /// Adds only the input files, which come first in the help. The caller adds `devices` after its own options.
  void add_to(CLI::App& command);
  /// Throws `UsageError` if both inputs are standard input, or if an output would replace another file of the run.
  void check(std::vector<std::string> outputs) const;

  std::string topology;
  std::string coordinates;
  DeviceFlags devices;
};

/// Adds --precision. The help gives the current value of `precision` as the default.
CLI::Option* add_solvate_precision(CLI::App& command, Precision& precision);

void add_solvate_energy(CLI::App& command);
void add_solvate_hydration(CLI::App& command);
void add_solvate_run(CLI::App& command);

}  // namespace yoke::cli
