#pragma once

#include <CLI/CLI.hpp>

#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::cli {

/// What both subcommands take.
struct SoluteFlags {
  /// Only the inputs, which come first in the help.
  void add_to(CLI::App& command);
  /// Throws `UsageError`.
  void check(std::vector<std::string> outputs) const;

  std::string topology;
  std::string coordinates;
  DeviceFlags devices;
};

/// Its present value is the default.
CLI::Option* add_solvate_precision(CLI::App& command, Precision& precision);

void add_solvate_energy(CLI::App& command);
void add_solvate_run(CLI::App& command);

}  // namespace yoke::cli
