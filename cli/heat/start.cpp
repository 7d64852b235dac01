#include "heat/start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

/// Returns the fingerprint of the problem, or 0 if one of its inputs can be read only once.
std::uint64_t origin_of(const HeatFlags& flags) {
  const auto is_stream = [](const std::string& path) {
    return path == "-" || (!path.empty() && !fs::is_regular_file(path));
  };
  if (std::ranges::any_of(flags.problem.paths(), is_stream)) return 0;
  // Stale halos give another result, so such a run must not go on as an exact one.
  return heat::fingerprint(flags.problem.problem()) ^ (flags.schedule.halo == heat::Halo::stale ? 2 : 0);
}

/// Returns whether the checkpoint holds a later state of `problem`.
bool has_later_state(const HeatFlags& flags, const heat::Problem& problem, std::int64_t last_step) {
  const std::string& path = flags.checkpoint;
  std::error_code no_file;
  if (flags.overwrites || path == "-" || path.starts_with("/dev/") || !fs::is_regular_file(path, no_file) ||
      fs::is_empty(path) || fs::equivalent(path, flags.problem.restart, no_file))
    return false;
  constexpr std::string_view remedy = "name another file, or add --overwrite";
  heat::Problem stored;
  try {
    stored = heat::read_checkpoint(path);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}; to begin anew, {}", error.what(), remedy));
  }
  if (stored.origin == 0 || problem.origin == 0) {
    throw InvalidArgument(fmt::format("{0} is at step {1} of a run that may be another; go on with --restart {0}, {2}",
                                      path, stored.steps_done, remedy));
  }
  if (stored.origin != problem.origin)
    throw InvalidArgument(fmt::format("{} is the checkpoint of another problem; {}", path, remedy));
  if (stored.steps_done > last_step) {
    throw InvalidArgument(fmt::format("{} is at step {}, and this run would end at step {}; {}", path,
                                      stored.steps_done, last_step, remedy));
  }
  return stored.steps_done > problem.steps_done;
}

}  // namespace

HeatStart::HeatStart(const HeatFlags& flags, const grid::Machine& machine) {
  machine.together([&] {
    if (machine.ranks() > 1 && std::ranges::count(flags.problem.paths(), "-") > 0) {
      throw InvalidArgument("every rank reads the inputs, so none can be standard input; save it to a file");
    }
    problem = flags.problem.problem();
    last_step = flags.last_step.value_or(problem.steps_done + flags.steps.value_or(flags.tolerance ? 1'000'000 : 1000));
    if (last_step < problem.steps_done) {
      throw InvalidArgument(
          fmt::format("--last-step is {}, but the checkpoint is at step {}", last_step, problem.steps_done));
    }
    if (flags.checkpoint.empty() || machine.rank() != 0) return;
    if (problem.origin == 0) problem.origin = origin_of(flags);
    // The error of stale halos builds up from the first step, and a checkpoint holds neither it nor the halos.
    has_resumed = has_later_state(flags, problem, last_step) && !flags.reports_error;
  });
  has_resumed = machine.gather(std::vector{has_resumed ? 1 : 0})[0] != 0;
  if (has_resumed) machine.together([&] { problem = heat::read_checkpoint(flags.checkpoint); });
}

}  // namespace yoke::cli
