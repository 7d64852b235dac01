// `yoke solvate hydration`: computes a hydration free energy, with regular checkpoints, and writes it to a folder.

#include <fmt/format.h>

#include "solvate/hydration_summary.hpp"
#include "solvate/long_run.hpp"

namespace yoke::cli {
namespace {

constexpr std::array<std::string_view, 5> hydration_files{
    LockedFolder::checkpoint_name, "summary.json", "conformers.tsv", "simulated_conformers.pdb", "convergence.svg"};

struct HydrationFlags : LongRunFlags {
  void add_to(CLI::App& command);

  solvate::HydrationSettings settings;
  solvate::HydrationGoal goal;
};

void HydrationFlags::add_to(CLI::App& command) {
  add_files_to(command);
  add_positive(command, "--error", goal.error, with_default("The standard error to reach, in kcal/mol", goal.error));
  add_count(command, "--seed", settings.seed, 0, INT64_MAX,
            with_default("The same one gives the same run", settings.seed));
  add_positive(command, "--temperature", settings.kelvin, with_default("In kelvin", settings.kelvin))->type_name("K");
  put_in_group("Method",
               {add_count(command, "--waters", settings.waters, solvate::min_box_waters, solvate::max_waters,
                          fmt::format("In the box (default: {}, or more for a long solute)", solvate::min_box_waters)),
                add_count(command, "--replicas", settings.replicas, 2, solvate::max_replicas,
                          with_default("Independent chains for each of the 16 states", settings.replicas)),
                add_positive(command, "--max-nanoseconds", goal.max_nanoseconds,
                             with_default("Give up after so many, over all chains", goal.max_nanoseconds))
                    ->type_name("NS"),
                add_checkpoint_seconds_to(command)});
  solute.devices.add_to(command);
}

/// One run of `yoke solvate hydration`.
class HydrationCommand {
 public:
  HydrationCommand(const HydrationFlags& flags, OpenDevices& devices)
      : flags_(flags),
        devices_(devices),
        molecule_(solvate::read_prmtop(flags.solute.topology)),
        conformers_(solvate::read_coordinates(flags.solute.coordinates, molecule_)),
        hydration_(checked_hydration()),
        folder_(flags.folder),
        run_("hydration", flags, [this] { write_checkpoint(); }) {}

  void run() {
    if (conformers_[0].size() > molecule_.atoms.size()) {
      run_.say(fmt::format("the waters in {} are left out; each chain builds its own box", flags_.solute.coordinates));
    }
    const bool has_resumed = folder_.resume_or_clear(
        flags_.overwrites, [this](const std::string& path) { hydration_.resume(path); },
        [](const std::string& name) { return std::ranges::count(hydration_files, name) > 0; });
    if (has_resumed) {
      run_.say(fmt::format("going on from the checkpoint in {}, after {}", flags_.folder, done()));
    } else {
      write_checkpoint();
    }
    say_what_runs();
    solvate::HydrationReport report;
    run_.sample(
        [&] {
          report = hydration_.run(devices_.pool(), flags_.goal, {{}, [this] { on_progress(); }});
        },
        [this] { return done(); });
    write_results(report);
  }

 private:
  /// Validates the inputs and the goal before the output folder is touched.
  solvate::Hydration checked_hydration() const {
    with_usage_errors([this] {
      flags_.goal.check();
      flags_.settings.check();
    });
    return {molecule_, conformers_, flags_.settings};
  }

  void say_what_runs() const {
    const solvate::HydrationProgress start = hydration_.progress();
    run_.say(fmt::format(
        "simulating {} conformer{}{}, until the error is {} kcal/mol", start.distinct_conformers,
        start.distinct_conformers == 1 ? "" : "s",
        start.added_conformers == 0 ? "" : fmt::format(" ({} added behind a high barrier)", start.added_conformers),
        flags_.goal.error));
  }

  std::string done() const {
    const solvate::HydrationProgress now = hydration_.progress();
    return fmt::format("{:.2f} ns of all chains{}", now.nanoseconds,
                       now.free_energy ? fmt::format(", out of about {:.0f}", now.expected_nanoseconds) : "");
  }

  void write_checkpoint() const {
    folder_.write_file(LockedFolder::checkpoint_name, [this](const Sink& sink) { hydration_.write_checkpoint(sink); });
  }

  double nanoseconds_per_day() const {
    const solvate::HydrationProgress now = hydration_.progress();
    return now.seconds > 0 ? now.nanoseconds / now.seconds * 86'400 : 0;
  }

  void on_progress() {
    run_.on_progress();
    if (!run_.bar().due()) return;
    const solvate::HydrationProgress now = hydration_.progress();
    const std::string time = fmt::format("{:.1f} ns, {:.0f} ns/day", now.nanoseconds, nanoseconds_per_day());
    if (now.free_energy) {
      run_.bar().draw(
          now.nanoseconds / now.expected_nanoseconds,
          fmt::format("{:.2f} +- {:.2f} kcal/mol, {}", now.free_energy->mean, now.free_energy->error, time));
    } else {
      run_.bar().draw(std::nullopt, time);
    }
  }

  void write_results(const solvate::HydrationReport& report) {
    OutputErrors errors;
    const auto write = [&](std::string_view name, const std::function<void(const Sink&)>& contents) {
      errors.attempt([&] { folder_.write_file(name, contents); });
    };
    Json summary = hydration_summary(report, flags_.settings, flags_.goal);
    errors.attempt([this] { write_checkpoint(); });
    write("conformers.tsv", [&](const Sink& sink) { sink(hydration_table(report)); });
    std::vector<solvate::Coordinates> simulated;
    for (const solvate::HydratedConformer& conformer : report.conformers) simulated.push_back(conformer.coordinates);
    write("simulated_conformers.pdb", [&](const Sink& sink) { solvate::write_conformers(molecule_, simulated, sink); });
    write("convergence.svg", [&](const Sink& sink) { solvate::write_plot(report, sink); });
    write("summary.json", [&](const Sink& sink) { sink(ReportFlags{.json = true}.format(summary)); });
    for (const std::string& warning : report.warnings) run_.say("warning: " + warning);
    summary["seconds"] = hydration_.progress().seconds;
    summary["nanoseconds_per_day"] = nanoseconds_per_day();
    flags_.print(summary, hydration_text(report), errors);
    devices_.finish({}, errors);
  }

  const HydrationFlags& flags_;
  OpenDevices& devices_;
  solvate::Molecule molecule_;
  std::vector<solvate::Coordinates> conformers_;
  solvate::Hydration hydration_;
  LockedFolder folder_;
  LongRun run_;
};

}  // namespace

void add_solvate_hydration(CLI::App& command) {
  const auto flags = std::make_shared<HydrationFlags>();
  flags->add_to(command);
  command.callback([flags] {
    flags->check(paths_in(flags->folder, hydration_files));
    work_on_devices(flags->solute.devices, [&](OpenDevices& devices) { HydrationCommand(*flags, devices).run(); });
  });
}

}  // namespace yoke::cli
