#include "server/server_process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "support/process.hpp"

namespace yoke::bench {

ServerProcess::ServerProcess() {
  std::string pattern = std::filesystem::temp_directory_path() / "yoke-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  folder_ = pattern;
  const std::string log_path = folder_ / "log";
  const int log = ::open(log_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  process_ = start_program({"yoke", "serve", "--quiet", "--device", "cpu", "--key-file", key_file(), "--listen",
                            "unix:" + (folder_ / "socket").string(), "--listen", "tcp://127.0.0.1:0"},
                           Cores::all, log, STDERR_FILENO);
  close(log);
  while (!tcp_address.starts_with("tcp:")) {
    if (waitpid(process_, nullptr, WNOHANG) != 0) throw std::runtime_error("the server has failed; see " + log_path);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::string word;
    std::ifstream(log_path) >> word >> word >> unix_address >> word >> word >> tcp_address;
  }
}

ServerProcess::~ServerProcess() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  std::filesystem::remove_all(folder_);
}

double ServerProcess::cpu_seconds() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process_, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("cannot read the server's CPU time");
  }
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace yoke::bench
