#pragma once

#include "jobs/chain.hpp"

namespace yoke::solvate {

struct RunState {
  std::vector<Chain> chains;
  double seconds = 0;
};

void write_run(const System& system, const RunState& state, const Sink& sink);
/// As `Sampler::resume` says.
RunState read_run(const System& system, const std::string& path);

}  // namespace yoke::solvate
