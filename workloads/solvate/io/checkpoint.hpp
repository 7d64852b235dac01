#pragma once

#include "jobs/chain.hpp"

namespace yoke::solvate {

/// The part of a run that changes, and that a checkpoint saves.
struct RunState {
  std::vector<Chain> chains;
  double seconds = 0;
};

void write_run(const System& system, const RunState& state, const Sink& sink);
/// Reads a checkpoint that `write_run` wrote. It throws the errors that `Sampler::resume` lists.
///
/// If the run began in version 1, this changes `system` to that version's settings.
RunState read_run(System& system, const std::string& path);

}  // namespace yoke::solvate
