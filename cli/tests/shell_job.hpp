#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include "support/files.hpp"
#include "support/patience.hpp"

namespace yoke::testing {

/// The exit status, standard output and standard error of a script.
struct ProcessResult {
  int status = -1;  ///< As in a shell, a signal gives 128 plus its number.
  std::string output;
  std::string errors;
};

/// A bash script that runs in the background. The destructor kills its whole process group.
class ShellJob {
 public:
  explicit ShellJob(std::string_view script) {
    const std::string command =
        "exec bash '" + files_.write("script", script) + R"(' < /dev/null > "$0/output" 2> "$0/errors")";
    id_ = fork();
    if (id_ < 0) throw std::runtime_error("cannot start a process");
    setpgid(id_, id_);  // parent and child both do this, since either may run first
    if (id_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // in case the test crashes
    execl("/bin/sh", "sh", "-c", command.c_str(), files_.path().c_str(), nullptr);
    _exit(127);
  }
  ShellJob(const ShellJob&) = delete;
  ShellJob& operator=(const ShellJob&) = delete;
  ~ShellJob() {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  void signal(int number) const { kill(id_, number); }
  /// Sends SIGSTOP, and returns once all of the process's threads have stopped.
  void stop() const {
    signal(SIGSTOP);
    wait_for_change(WSTOPPED | WEXITED);
  }

  bool has_exited() const { return wait_for_change(WEXITED | WNOHANG).si_pid != 0; }
  std::string errors() const { return read_file(files_ / "errors"); }

  /// Waits until `text` appears on the script's standard error. Returns false on an earlier exit or a timeout.
  bool wait_for_stderr(std::string_view text) const {
    const auto has_printed = [&] { return errors().find(text) != std::string::npos; };
    return eventually([&] { return has_printed() || has_exited(); }) && has_printed();
  }

  /// Waits for the script to exit. If it hangs, this fails the test and kills it.
  ProcessResult finish() const {
    if (!eventually([this] { return has_exited(); })) {
      ADD_FAILURE() << "this hangs: " << read_file(files_ / "script");
      signal(SIGKILL);
    }
    const siginfo_t end = wait_for_change(WEXITED);
    return {end.si_status + (end.si_code == CLD_EXITED ? 0 : 128), read_file(files_ / "output"), errors()};
  }

 private:
  /// Calls `waitid` without reaping the process, so that its ID cannot be reused by another.
  siginfo_t wait_for_change(int kinds) const {
    siginfo_t info{};
    waitid(P_PID, id_, &info, kinds | WNOWAIT);
    return info;
  }

  ScratchFolder files_;
  pid_t id_ = 0;
};

}  // namespace yoke::testing
