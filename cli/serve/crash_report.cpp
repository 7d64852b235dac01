#include "serve/crash_report.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "yoke/server.hpp"

namespace yoke::cli {
namespace {

void name_running_kernel() {
  const char* kernel = running_kernel();
  if (!kernel) return;
  alarm(1);  // it ends the process if nobody reads the log
  const auto piece = [](const char* text) { return iovec{const_cast<char*>(text), std::strlen(text)}; };
  const std::array line{piece("error: the kernel "), piece(kernel), piece(" has crashed the server\n")};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, line.data(), line.size());
}

void on_crash(int signal) {
  name_running_kernel();
  std::raise(signal);
}

}  // namespace

void report_crashing_kernels() {
  struct sigaction action {};
  action.sa_handler = on_crash;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigaction(signal, &action, nullptr);
  std::atexit(name_running_kernel);
}

}  // namespace yoke::cli
