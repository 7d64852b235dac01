// `yoke solvate run`: samples a solute in water, with regular checkpoints, and writes the results to a folder.

#include <fmt/format.h>

#include <iostream>

#include "solvate/folder.hpp"
#include "solvate/subcommands.hpp"
#include "solvate/summary.hpp"
#include "support/progress_bar.hpp"
#include "support/signals.hpp"

namespace yoke::cli {
namespace {

struct SamplingFlags {
  void add_to(CLI::App& command);

  SoluteFlags solute;
  solvate::Settings settings;
  solvate::Goal goal;
  std::string folder;
  double checkpoint_seconds = 10;
  bool overwrites = false;
  bool json = false;
  bool quiet = false;
};

void SamplingFlags::add_to(CLI::App& command) {
  constexpr std::int64_t max_count = 1'000'000'000'000;
  const auto count = [&](const std::string& name, auto& destination, std::int64_t lowest, std::int64_t highest,
                         const std::string& help) {
    return command.add_option(name, destination, help)->transform(whole_number(lowest, highest))->type_name("N");
  };
  const auto with_default = [](std::string_view help, auto value) {
    return fmt::format("{} (default: {})", help, value);
  };

  solute.add_to(command);
  command
      .add_option("-o,--output", folder, "For results, trajectories and the checkpoint. A run that is there goes on")
      ->required()
      ->type_name("FOLDER");
  command.add_flag("--overwrite", overwrites, "Delete the run that is there, and begin anew");
  command.add_flag("--json", json, "Print JSON in place of a table");
  command.add_flag("-q,--quiet", quiet, "Print nothing but results and errors");
  count("--waters", settings.waters, 0, solvate::max_waters,
        with_default("In each droplet; 0 is vacuum", settings.waters));
  count("--chains", settings.chains, 1, solvate::max_chains,
        "In all, dealt out to the conformers (default: 4 for each)");
  count("--seed", settings.seed, 0, INT64_MAX, with_default("The same one gives the same run", settings.seed));
  add_positive(command, "--temperature", settings.kelvin, with_default("In kelvin", settings.kelvin))->type_name("K");

  CLI::Option* steps = count("--steps", goal.steps, 1, max_count,
                             "Sample for so many MD steps in each chain (default: until --error is met)");
  put_in_group("How long", {steps,
                            add_positive(command, "--error", goal.error,
                                         with_default("The standard error to reach, in kcal/mol", goal.error))
                                ->excludes(steps),
                            count("--environment-steps", goal.environment_steps, 1, max_count,
                                  with_default("Steps in a chain before its water is replaced", goal.environment_steps))
                                ->excludes(steps),
                            count("--max-environments", goal.max_environments, 1, 1'000'000,
                                  with_default("Give up after so many", goal.max_environments))
                                ->excludes(steps),
                            count("--warm-up", settings.warm_up_steps, 0, max_count,
                                  with_default("Steps before sampling, in each environment", settings.warm_up_steps))});
  put_in_group("Method",
               {add_positive(command, "--time-step", settings.time_step, with_default("In fs", settings.time_step))
                    ->type_name("FS"),
                count("--trajectory-steps", settings.trajectory_steps, 1, 500'000,
                      with_default("The mean length of a move", settings.trajectory_steps)),
                add_solvate_precision(command, settings.precision),
                command.add_flag("--split", settings.split, "Move the solute on the host, with a task for each step"),
                command.add_flag("--unrestrained", settings.unrestrained,
                                 "Let chains leave their conformers (default: if there are several, they stay)"),
                count("--frame-every", settings.frame_every, 0, max_count,
                      with_default("Moves between frames of a trajectory; 0 writes none", settings.frame_every)),
                add_positive(command, "--checkpoint-seconds", checkpoint_seconds,
                             with_default("Seconds between checkpoints", checkpoint_seconds))
                    ->type_name("S")});
  solute.devices.add_to(command);
}

/// One run of `yoke solvate run`.
class SolvateRun {
 public:
  SolvateRun(const SamplingFlags& flags, OpenDevices& devices)
      : flags_(flags),
        devices_(devices),
        molecule_(solvate::read_prmtop(flags.solute.topology)),
        sampler_(checked_sampler()),
        asks_for_cells_(!sampler_.settings().unrestrained),
        folder_(flags.folder, flags.overwrites, molecule_, flags.settings, sampler_),
        bar_(!flags.quiet) {}

  void run() {
    if (folder_.has_resumed()) {
      say(fmt::format("going on from the checkpoint in {}, after {} steps of all chains", flags_.folder,
                      progress().steps));
      if (asks_for_cells_ && sampler_.settings().unrestrained) {
        say("release 0.1.0 began this run, so it goes on unrestrained, and its chains may leave their conformers; "
            "a new run keeps them there");
      }
      if (flags_.goal.steps && progress().steps == progress().planned_steps)
        say("that is enough; the results are of them all");
    }
    sample();
    bar_.clear();
    OutputErrors errors;
    errors.attempt([this] { folder_.write_checkpoint(); });
    const solvate::Report report = sampler_.report(flags_.goal);
    Json summary = solvation_summary(report, sampler_.settings(), flags_.goal, sampler_.wall_radius());
    folder_.write_results(report, summary, errors);
    for (const std::string& warning : report.warnings) say("warning: " + warning);
    summary["seconds"] = progress().seconds;
    summary["steps_per_second"] = steps_per_second();
    if (flags_.solute.devices.trace_path != "-") {
      errors.attempt([&] {
        OutputFile("-").write(flags_.json ? ReportFlags{.json = true}.format(summary) : conformer_table(report));
      });
    }
    devices_.finish({}, errors);
  }

 private:
  /// Builds the sampler, and has it validate the settings and the goal before the output folder is touched.
  solvate::Sampler checked_sampler() const {
    const std::string& path = flags_.solute.coordinates;
    const std::vector<solvate::Coordinates> conformers = solvate::read_coordinates(path, molecule_);
    if (conformers[0].size() > molecule_.atoms.size()) {
      say(fmt::format("the waters in {} are left out; each chain builds a droplet of {}", path,
                      flags_.settings.waters));
    }
    solvate::Sampler sampler =
        with_usage_errors([&] { return solvate::Sampler(molecule_, conformers, flags_.settings); });
    with_usage_errors([&] { return sampler.progress(flags_.goal); });
    return sampler;
  }

  void sample() {
    const auto on_frame = [this](std::size_t chain, const solvate::Coordinates& droplet) {
      folder_.add_frame(chain, droplet);
    };
    stop_on_signals();
    try {
      sampler_.run(devices_.pool(), flags_.goal, {on_frame, [this] { on_progress(); }});
    } catch (const Error&) {
      bar_.clear();
      if (try_checkpoint())
        say(fmt::format("the checkpoint is at {} steps; the same command goes on from it", progress().steps));
      throw;
    }
  }

  /// A checkpoint that cannot be written is no reason to give up the run.
  bool try_checkpoint() {
    try {
      folder_.write_checkpoint();
      return true;
    } catch (const IoError& error) {
      bar_.clear();
      std::cerr << fmt::format("yoke solvate run: warning: {}\n", error.what());
      return false;
    }
  }

  void on_progress() {
    throw_if_signalled();
    if (bar_.elapsed_seconds() >= last_checkpoint_seconds_ + flags_.checkpoint_seconds) {
      try_checkpoint();
      last_checkpoint_seconds_ = bar_.elapsed_seconds();
    }
    if (!bar_.due()) return;
    const solvate::Progress now = progress();
    const std::string rate = fmt::format("{:.0f} steps/s", steps_per_second());
    if (flags_.goal.steps) {
      bar_.draw(static_cast<double>(now.steps) / static_cast<double>(now.planned_steps), rate);
    } else {
      bar_.draw(std::nullopt, fmt::format("environment {} of at most {}, {} steps, {}", now.environment,
                                          flags_.goal.max_environments, now.steps, rate));
    }
  }

  solvate::Progress progress() const { return sampler_.progress(flags_.goal); }

  double steps_per_second() const {
    const solvate::Progress now = progress();
    return now.seconds > 0 ? static_cast<double>(now.steps) / now.seconds : 0;
  }

  void say(const std::string& message) const {
    if (!flags_.quiet) std::cerr << "yoke solvate run: " + message + '\n';
  }

  const SamplingFlags& flags_;
  OpenDevices& devices_;
  solvate::Molecule molecule_;
  solvate::Sampler sampler_;
  bool asks_for_cells_;  ///< This is set before `folder_` resumes the sampler, which may lift the restraint.
  RunFolder folder_;
  ProgressBar bar_;
  double last_checkpoint_seconds_ = 0;
};

}  // namespace

void add_solvate_run(CLI::App& command) {
  const auto flags = std::make_shared<SamplingFlags>();
  flags->add_to(command);
  command.callback([flags] {
    if (flags->folder.empty() || flags->folder == "-") throw UsageError("--output must name a folder");
    flags->solute.check(RunFolder::files_in(flags->folder));
    work_on_devices(flags->solute.devices, [&](OpenDevices& devices) { SolvateRun(*flags, devices).run(); });
  });
}

}  // namespace yoke::cli
