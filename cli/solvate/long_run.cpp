#include "solvate/long_run.hpp"

#include <iostream>

#include "support/signals.hpp"

namespace yoke::cli {

void LongRunFlags::add_files_to(CLI::App& command) {
  solute.add_to(command);
  command.add_option("-o,--output", folder, "For the results and the checkpoint. A run that is there goes on")
      ->required()
      ->type_name("FOLDER");
  command.add_flag("--overwrite", overwrites, "Delete the run that is there, and begin anew");
  command.add_flag("--json", json, "Print the results as JSON");
  command.add_flag("-q,--quiet", quiet, "Print nothing but results and errors");
}

CLI::Option* LongRunFlags::add_checkpoint_seconds_to(CLI::App& command) {
  return add_positive(command, "--checkpoint-seconds", checkpoint_seconds,
                      with_default("Seconds between checkpoints", checkpoint_seconds))
      ->type_name("S");
}

void LongRunFlags::check(std::vector<std::string> outputs) const {
  if (folder.empty() || folder == "-") throw UsageError("--output must name a folder");
  solute.check(std::move(outputs));
}

void LongRunFlags::print(const Json& summary, const std::string& text, OutputErrors& errors) const {
  if (solute.devices.trace_path == "-") return;
  errors.attempt([&] { OutputFile("-").write(json ? ReportFlags{.json = true}.format(summary) : text); });
}

void LongRun::sample(const std::function<void()>& work, const std::function<std::string()>& done) {
  stop_on_signals();
  try {
    work();
    bar_.clear();
  } catch (const Error&) {
    bar_.clear();
    if (try_checkpoint()) say(fmt::format("the checkpoint is at {}; the same command goes on from it", done()));
    throw;
  }
}

void LongRun::on_progress() {
  throw_if_signalled();
  if (bar_.elapsed_seconds() < last_checkpoint_seconds_ + flags_.checkpoint_seconds) return;
  try_checkpoint();
  last_checkpoint_seconds_ = bar_.elapsed_seconds();
}

void LongRun::say(const std::string& message) const {
  if (!flags_.quiet) std::cerr << fmt::format("yoke solvate {}: {}\n", subcommand_, message);
}

bool LongRun::try_checkpoint() {
  try {
    write_checkpoint_();
    return true;
  } catch (const IoError& error) {
    bar_.clear();
    std::cerr << fmt::format("yoke solvate {}: warning: {}\n", subcommand_, error.what());
    return false;
  }
}

}  // namespace yoke::cli
