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
RunState read_run(const System& system, const std::string& path);

}  // namespace yoke::solvate
