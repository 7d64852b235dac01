// `yoke solvate run`: samples a solute in water, with regular checkpoints, and writes the results to a folder.

#include <fmt/format.h>

#include "solvate/folder.hpp"
#include "solvate/long_run.hpp"
#include "solvate/summary.hpp"

namespace yoke::cli {
namespace {

struct SamplingFlags : LongRunFlags {
  void add_to(CLI::App& command);

  solvate::Settings settings;
  solvate::Goal goal;
};

void SamplingFlags::add_to(CLI::App& command) {
  constexpr std::int64_t max_count = 1'000'000'000'000;
  add_files_to(command);
  add_count(command, "--waters", settings.waters, 0, solvate::max_waters,
            with_default("In each droplet; 0 is vacuum", settings.waters));
  add_count(command, "--chains", settings.chains, 1, solvate::max_chains,
            "In all, dealt out to the conformers (default: 4 for each)");
  add_count(command, "--seed", settings.seed, 0, INT64_MAX,
            with_default("The same one gives the same run", settings.seed));
  add_positive(command, "--temperature", settings.kelvin, with_default("In kelvin", settings.kelvin))->type_name("K");

  CLI::Option* steps = add_count(command, "--steps", goal.steps, 1, max_count,
                                 "Sample for so many MD steps in each chain (default: until --error is met)");
  put_in_group("How long",
               {steps,
                add_positive(command, "--error", goal.error,
                             with_default("The standard error to reach, in kcal/mol", goal.error))
                    ->excludes(steps),
                add_count(command, "--environment-steps", goal.environment_steps, 1, max_count,
                          with_default("Steps in a chain before its water is replaced", goal.environment_steps))
                    ->excludes(steps),
                add_count(command, "--max-environments", goal.max_environments, 1, 1'000'000,
                          with_default("Give up after so many", goal.max_environments))
                    ->excludes(steps),
                add_count(command, "--warm-up", settings.warm_up_steps, 0, max_count,
                          with_default("Steps before sampling, in each environment", settings.warm_up_steps))});
  put_in_group("Method",
               {add_positive(command, "--time-step", settings.time_step, with_default("In fs", settings.time_step))
                    ->type_name("FS"),
                add_count(command, "--trajectory-steps", settings.trajectory_steps, 1, 500'000,
                          with_default("The mean length of a move", settings.trajectory_steps)),
                add_solvate_precision(command, settings.precision),
                command.add_flag("--split", settings.split, "Move the solute on the host, with a task for each step"),
                command.add_flag("--unrestrained", settings.unrestrained,
                                 "Let chains leave their conformers (default: if there are several, they stay)"),
                add_count(command, "--frame-every", settings.frame_every, 0, max_count,
                          with_default("Moves between frames of a trajectory; 0 writes none", settings.frame_every)),
                add_checkpoint_seconds_to(command)});
  solute.devices.add_to(command);
}

/// One run of `yoke solvate run`.
class SolvateRun {
 public:
  SolvateRun(const SamplingFlags& flags, OpenDevices& devices)
      : flags_(flags),
        devices_(devices),
        run_("run", flags, [this] { folder_.write_checkpoint(); }),
        molecule_(solvate::read_prmtop(flags.solute.topology)),
        sampler_(checked_sampler()),
        asks_for_cells_(!sampler_.settings().unrestrained),
        folder_(flags.folder, flags.overwrites, molecule_, flags.settings, sampler_) {}

  void run() {
    if (folder_.has_resumed()) {
      run_.say(fmt::format("going on from the checkpoint in {}, after {} steps of all chains", flags_.folder,
                           progress().steps));
      if (asks_for_cells_ && sampler_.settings().unrestrained) {
        run_.say(
            "release 0.1.0 began this run, so it goes on unrestrained, and its chains may leave their conformers; "
            "a new run keeps them there");
      }
      if (flags_.goal.steps && progress().steps == progress().planned_steps)
        run_.say("that is enough; the results are of them all");
    }
    sample();
    OutputErrors errors;
    errors.attempt([this] { folder_.write_checkpoint(); });
    const solvate::Report report = sampler_.report(flags_.goal);
    Json summary = solvation_summary(report, sampler_.settings(), flags_.goal, sampler_.wall_radius());
    folder_.write_results(report, summary, errors);
    for (const std::string& warning : report.warnings) run_.say("warning: " + warning);
    summary["seconds"] = progress().seconds;
    summary["steps_per_second"] = steps_per_second();
    flags_.print(summary, conformer_table(report), errors);
    devices_.finish({}, errors);
  }

 private:
  /// Builds the sampler, and has it validate the settings and the goal before the output folder is touched.
  solvate::Sampler checked_sampler() const {
    const std::string& path = flags_.solute.coordinates;
    const std::vector<solvate::Coordinates> conformers = solvate::read_coordinates(path, molecule_);
    if (conformers[0].size() > molecule_.atoms.size()) {
      run_.say(fmt::format("the waters in {} are left out; each chain builds a droplet of {}", path,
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
    run_.sample(
        [&] {
          sampler_.run(devices_.pool(), flags_.goal, {on_frame, [this] { on_progress(); }});
        },
        [this] { return fmt::format("{} steps", progress().steps); });
  }

  void on_progress() {
    run_.on_progress();
    if (!run_.bar().due()) return;
    const solvate::Progress now = progress();
    const std::string rate = fmt::format("{:.0f} steps/s", steps_per_second());
    if (flags_.goal.steps) {
      run_.bar().draw(static_cast<double>(now.steps) / static_cast<double>(now.planned_steps), rate);
    } else {
      run_.bar().draw(std::nullopt, fmt::format("environment {} of at most {}, {} steps, {}", now.environment,
                                                flags_.goal.max_environments, now.steps, rate));
    }
  }

  solvate::Progress progress() const { return sampler_.progress(flags_.goal); }

  double steps_per_second() const {
    const solvate::Progress now = progress();
    return now.seconds > 0 ? static_cast<double>(now.steps) / now.seconds : 0;
  }

  const SamplingFlags& flags_;
  OpenDevices& devices_;
  LongRun run_;
  solvate::Molecule molecule_;
  solvate::Sampler sampler_;
  bool asks_for_cells_;  ///< This is set before `folder_` resumes the sampler, which may lift the restraint.
  RunFolder folder_;
};

}  // namespace

void add_solvate_run(CLI::App& command) {
  const auto flags = std::make_shared<SamplingFlags>();
  flags->add_to(command);
  command.callback([flags] {
    flags->check(RunFolder::files_in(flags->folder));
    work_on_devices(flags->solute.devices, [&](OpenDevices& devices) { SolvateRun(*flags, devices).run(); });
  });
}

}  // namespace yoke::cli
