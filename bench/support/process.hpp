#pragma once

#include <sched.h>
#include <sys/types.h>

#include <string>
#include <vector>

namespace yoke::bench {

struct ProcessRun {
  std::string output;
  double seconds = 0;
  double peak_megabytes = 0;
};

enum class Cores { one, all };

/// While it lives, the calling thread and those that it starts stay on one core.
class OnOneCore {
 public:
  OnOneCore();
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore();

 private:
  cpu_set_t before_{};
};

/// Starts one of this build's programs, or one by its absolute path, with `file` in place of one of its descriptors. It
/// dies with the caller.
pid_t start_program(std::vector<std::string> command, Cores cores, int file, int in_place_of);

/// Runs one, and times it from its start to its exit. Throws if it fails.
ProcessRun run_program(const std::vector<std::string>& command, Cores cores);

}  // namespace yoke::bench
