#include "support/process.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "support/timing.hpp"

namespace yoke::bench {
namespace {

void stay_on_this_core() {
  cpu_set_t core{};
  CPU_SET(sched_getcpu(), &core);
  if (sched_setaffinity(0, sizeof core, &core) != 0) _exit(1);
}

}  // namespace

OnOneCore::OnOneCore() {
  sched_getaffinity(0, sizeof before_, &before_);
  stay_on_this_core();
}

OnOneCore::~OnOneCore() { sched_setaffinity(0, sizeof before_, &before_); }

std::string find_on_path(const std::string& program) {
  const char* path = secure_getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::absolute(std::filesystem::path(folder) / program);
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  throw std::runtime_error(program + " is not installed");
}

pid_t start_program(std::vector<std::string> command, Cores cores, int file, int redirected) {
  command[0] = std::filesystem::path(YOKE_PROGRAMS) / command[0];
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  // With posix_spawn in place of fork, the child's peak memory would include this process's earlier peak.
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start " + command[0]);
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(file, redirected);
  if (cores == Cores::one) stay_on_this_core();
  _exit(execv(arguments[0], arguments.data()));
}

ProcessRun run_program(const std::vector<std::string>& command, Cores cores) {
  // The output goes to a file in memory, because a pipe would need a reader that competes for a core.
  const int output = memfd_create("output", MFD_CLOEXEC);
  int status = -1;
  rusage usage{};
  ProcessRun run;
  run.seconds = seconds_of([&] { wait4(start_program(command, cores, output, STDOUT_FILENO), &status, 0, &usage); });
  run.peak_megabytes = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  run.output.resize(lseek(output, 0, SEEK_END));
  const bool has_output = pread(output, run.output.data(), run.output.size(), 0) == std::ssize(run.output);
  close(output);
  if (status != 0 || !has_output) throw std::runtime_error(command[0] + " failed");
  return run;
}

}  // namespace yoke::bench
