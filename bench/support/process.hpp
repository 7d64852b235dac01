#pragma once

#include <string>
#include <vector>

namespace yoke::bench {

struct ProcessRun {
  std::string output;
  double seconds = 0;
  double peak_megabytes = 0;
};

enum class Cores { one, all };

/// Runs one of this build's programs, and times it from its start to its exit. Throws if it fails.
ProcessRun run_program(std::vector<std::string> command, Cores cores);

}  // namespace yoke::bench
