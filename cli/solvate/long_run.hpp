#pragma once

// What `yoke solvate run` and `yoke solvate hydration` share: their common options, and their checkpoints and messages.

#include <fmt/format.h>

#include "solvate/locked_folder.hpp"
#include "solvate/subcommands.hpp"
#include "support/progress_bar.hpp"
#include "support/report.hpp"

namespace yoke::cli {

std::string with_default(std::string_view help, auto value) { return fmt::format("{} (default: {})", help, value); }

CLI::Option* add_count(CLI::App& command, const std::string& name, auto& destination, std::int64_t lowest,
                       std::int64_t highest, const std::string& help) {
  return command.add_option(name, destination, help)->transform(whole_number(lowest, highest))->type_name("N");
}

struct LongRunFlags {
  /// Adds the inputs and the options for the output, which come first in the help.
  void add_files_to(CLI::App& command);
  CLI::Option* add_checkpoint_seconds_to(CLI::App& command);
  /// Throws `UsageError` if there is no folder, or if one of `outputs` would replace another file of the run.
  void check(std::vector<std::string> outputs) const;
  /// Prints `summary` or `text` on standard output, unless the trace goes there.
  void print(const Json& summary, const std::string& text, OutputErrors& errors) const;

  SoluteFlags solute;
  std::string folder;
  double checkpoint_seconds = 10;
  bool overwrites = false;
  bool json = false;
  bool quiet = false;
};

/// Writes a run's checkpoints, at intervals and when it fails or is stopped, and shows its messages.
class LongRun {
 public:
  LongRun(std::string_view subcommand, const LongRunFlags& flags, std::function<void()> write_checkpoint)
      : subcommand_(subcommand), flags_(flags), write_checkpoint_(std::move(write_checkpoint)), bar_(!flags.quiet) {}

  /// Calls `work`, which a signal may stop. `done` says for a message how far it has come.
  void sample(const std::function<void()>& work, const std::function<std::string()>& done);
  /// Throws `Cancelled` after a signal, and writes the checkpoint if that is due. `work` calls it often.
  void on_progress();

  ProgressBar& bar() { return bar_; }
  void say(const std::string& message) const;

 private:
  /// A checkpoint that cannot be written is no reason to give up the run.
  bool try_checkpoint();

  std::string_view subcommand_;
  const LongRunFlags& flags_;
  std::function<void()> write_checkpoint_;
  ProgressBar bar_;
  double last_checkpoint_seconds_ = 0;
};

}  // namespace yoke::cli
