#pragma once

// Starts other programs for the benchmarks, and measures their time and memory.

#include <sched.h>
#include <sys/types.h>

#include <string>
#include <vector>

namespace yoke::bench {

/// The standard output, wall time and peak memory of a program that has exited.
struct ProcessRun {
  std::string output;
  double seconds = 0;
  double peak_megabytes = 0;
};

enum class Cores { one, all };

/// Pins the calling thread to its current core while this object lives. Threads that it starts inherit the pinning.
class OnOneCore {
 public:
  OnOneCore();
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore();

 private:
  cpu_set_t before_{};
};

/// Returns the absolute path of an installed program. Throws if it is not on the PATH.
std::string find_on_path(const std::string& program);

/// Starts a program, which is named by an absolute path or is one of this build's. The program's descriptor
/// `redirected` is redirected to `file`. The program is killed if the caller dies.
pid_t start_program(std::vector<std::string> command, Cores cores, int file, int redirected);

/// Runs a program as `start_program` does, and times it from start to exit. Throws if it fails.
ProcessRun run_program(const std::vector<std::string>& command, Cores cores);

}  // namespace yoke::bench
