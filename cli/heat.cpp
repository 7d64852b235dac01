// `yoke heat`: advances the solver step by step, and writes snapshots, checkpoints and a final report.

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "heat/outputs.hpp"
#include "support/progress_bar.hpp"
#include "support/report.hpp"

namespace yoke::cli {
namespace {

/// Opens the input files on every rank. If one rank fails, all ranks throw its error.
heat::Problem open_problem(const ProblemFlags& flags, const grid::Machine& machine) {
  heat::Problem problem;
  machine.together([&] {
    if (machine.ranks() > 1 && std::ranges::count(flags.paths(), "-") > 0) {
      throw InvalidArgument("every rank reads the inputs, so none can be standard input; save it to a file");
    }
    problem = flags.problem();
  });
  return problem;
}

/// One run of `yoke heat`. Under MPI every rank has its own `HeatRun`, and all of them make the same calls.
class HeatRun {
 public:
  HeatRun(const HeatFlags& flags, const grid::Machine& machine)
      : flags_(flags),
        problem_(open_problem(flags.problem, machine)),
        machine_(flags.machine.balances ? heat::balanced(machine, problem_) : machine),
        outputs_(flags, machine_, problem_.size),
        solver_(machine_, problem_, flags.schedule),
        last_step_(
            flags.last_step.value_or(problem_.steps_done + flags.steps.value_or(flags.tolerance ? 1'000'000 : 1000))),
        bar_(!flags.quiet && machine.rank() == 0) {
    machine_.together([this] {
      if (last_step_ >= problem_.steps_done) return;
      throw InvalidArgument(
          fmt::format("--last-step is {}, but the checkpoint is at step {}", last_step_, problem_.steps_done));
    });
    if (flags.reports_error) start_exact_run();
  }

  void run() {
    if (is_approximate()) {
      say("note that stale halos are an approximation, which depends on the split; --report-error measures it, and "
          "--halo exact saves as many messages without it");
    }
    if (is_due(flags_.snapshot_every)) outputs_.write_snapshots(solver_);
    while (solver_.steps_done() < last_step_ && !converged_) take_steps();
    bar_.clear();
    const heat::Survey survey = finite_survey();
    for (const std::string& legend : outputs_.write_final(solver_)) say(legend);
    const Json record = report(survey);
    if (flags_.tolerance && !converged_ && steps_taken() > 0) {
      say(fmt::format("warning: not converged after {} steps; a cell still changes by {:.3g} in a step",
                      solver_.steps_done(), survey.change));
    }
    const bool has_standard_output = std::ranges::count(flags_.outputs, "-") == 0 && flags_.checkpoint != "-" &&
                                     flags_.machine.devices.trace_path != "-";
    if (machine_.rank() == 0 && has_standard_output)
      OutputFile("-").write(ReportFlags{.json = flags_.json}.format(record));
  }

 private:
  /// Creates the second solver, with exact halos, against which --report-error measures the first.
  void start_exact_run() {
    try {
      exact_.emplace(machine_, problem_);
    } catch (const OutOfMemory&) {
      machine_.together(
          [] { throw OutOfMemory("--report-error needs the grid's memory twice; give the devices more"); });
    }
  }

  /// Surveys the field, and throws if it has overflowed, so that it is never written as a result or over a checkpoint.
  heat::Survey finite_survey() const {
    const heat::Survey survey = solver_.survey();
    machine_.together([&] {
      if (std::isfinite(survey.mean)) return;
      throw TaskFailed(fmt::format("the temperatures have overflowed by step {}; choose other units{}",
                                   solver_.steps_done(),
                                   problem_.precision == Precision::single ? ", or --precision double" : ""));
    });
    return survey;
  }

  double inner_cells() const {
    const auto [nx, ny, nz] = problem_.size;
    return static_cast<double>((nx - 2) * (ny - 2) * (nz - 2));
  }

  /// Whether the result depends on how the grid is split, because slabs read out-of-date halos.
  bool is_approximate() const {
    const bool is_split = std::ranges::max(solver_.slab_planes()) < problem_.size.nz;
    return flags_.schedule.halo == heat::Halo::stale && is_split && solver_.exchange_every() != 1;
  }

  bool is_due(std::int64_t every) const { return every > 0 && solver_.steps_done() % every == 0; }

  /// Returns the number of steps until the next snapshot, checkpoint, convergence check or progress update.
  ///
  /// All ranks must stop at the same steps, so progress updates follow a count of cells and not a clock.
  std::int64_t steps_to_take() const {
    const std::int64_t round =
        flags_.schedule.halo == heat::Halo::exact ? std::max<std::int64_t>(solver_.exchange_every(), 1) : 1;
    const auto for_progress = static_cast<std::int64_t>(std::min(4e9 / inner_cells(), 1e5)) / 32 * 32 + 32;
    std::int64_t steps = std::min((for_progress + round - 1) / round * round, last_step_ - solver_.steps_done());
    for (const std::int64_t every :
         {flags_.snapshot_every, flags_.checkpoint_every, flags_.tolerance ? flags_.check_every : 0}) {
      if (every > 0) steps = std::min(steps, every - solver_.steps_done() % every);
    }
    return steps;
  }

  void take_steps() {
    const auto start = std::chrono::steady_clock::now();
    solver_.advance(steps_to_take());
    const bool is_last = solver_.steps_done() == last_step_;
    if (flags_.tolerance && (is_last || is_due(flags_.check_every)))
      converged_ = finite_survey().change < *flags_.tolerance;
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    if (is_due(flags_.snapshot_every)) outputs_.write_snapshots(solver_);
    if (is_due(flags_.checkpoint_every) && !is_last && !converged_) {
      finite_survey();
      outputs_.write_checkpoint(solver_);
    }
    const double fraction = static_cast<double>(steps_taken()) / static_cast<double>(last_step_ - problem_.steps_done);
    if (bar_.due())
      bar_.draw(flags_.tolerance ? std::nullopt : std::optional(fraction),
                fmt::format("step {}", solver_.steps_done()));
  }

  std::int64_t steps_taken() const { return solver_.steps_done() - problem_.steps_done; }

  Json report(const heat::Survey& survey) {
    const double seconds = std::ranges::max(machine_.gather(std::vector{seconds_}));
    Json record{
        {"size", {problem_.size.nx, problem_.size.ny, problem_.size.nz}},
        {"steps", solver_.steps_done()},
        {"time", static_cast<double>(solver_.steps_done()) * solver_.time_step()},
        {"time_step", solver_.time_step()},
        {"mean", survey.mean},
        {"min", survey.least},
        {"max", survey.greatest},
        {"change", survey.change},
        {"slab_planes", solver_.slab_planes()},
        {"exchange_every", solver_.exchange_every()},
        {"approximate", is_approximate()},
        {"seconds", seconds},
        {"gcells_per_second", seconds > 0 ? inner_cells() * static_cast<double>(steps_taken()) / seconds / 1e9 : 0}};
    if (flags_.tolerance) record["converged"] = converged_;
    if (exact_) {
      exact_->advance(steps_taken());
      const heat::Deviation deviation = solver_.deviation_from(*exact_);
      record["owned_error_percent"] = deviation.owned;
      record["ghost_error_percent"] = deviation.ghost;
    }
    return record;
  }

  void say(const std::string& message) const {
    if (!flags_.quiet && machine_.rank() == 0) std::cerr << "yoke heat: " + message + '\n';
  }

  const HeatFlags& flags_;
  heat::Problem problem_;
  grid::Machine machine_;
  HeatOutputs outputs_;
  heat::Solver solver_;
  std::optional<heat::Solver> exact_;
  std::int64_t last_step_;
  ProgressBar bar_;
  double seconds_ = 0;
  bool converged_ = false;
};

}  // namespace

void add_heat_command(CLI::App& program) {
  const auto flags = std::make_shared<HeatFlags>();
  CLI::App& command =
      *program.add_subcommand("heat", "Solve the heat equation on a 3-D grid, with a slab on each device");
  flags->add_to(command);
  command.callback([flags] {
    flags->check();
    work_on_machine(flags->machine, [&](const grid::Machine& machine) { HeatRun(*flags, machine).run(); });
  });
}

}  // namespace yoke::cli
