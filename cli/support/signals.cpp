#include "support/signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

using namespace std::chrono_literals;
using SignalClock = std::chrono::steady_clock;

constexpr std::array stopping_signals{SIGTERM, SIGINT, SIGUSR1};

std::atomic<bool> can_stop{false};
std::atomic<int> stop_signal{0};
std::atomic<SignalClock::time_point> stop_time;
std::atomic<SignalClock::time_point> continue_time;
/// The temporary files that the handler removes. A free slot is null.
std::array<std::atomic<const char*>, 16> temporary_paths;

void die_by(int signal) {
  for (const std::atomic<const char*>& slot : temporary_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  if (!can_stop || std::ranges::count(stopping_signals, signal) == 0) return die_by(signal);
  if (int none = 0; stop_signal.compare_exchange_strong(none, signal)) {
    stop_time = SignalClock::now();
  } else if (signal == stop_signal && stop_time.load() != SignalClock::time_point() &&
             SignalClock::now() - stop_time.load() >= 1s) {
    die_by(signal);
  }
}

void handle_unless_ignored(int signal) {
  struct sigaction current {};
  if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) std::signal(signal, on_signal);
}

bool has_launcher() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
                             [](const char* name) { return secure_getenv(name) != nullptr; });
}

}  // namespace

void prepare_for_signals() {
  std::signal(SIGXFSZ, SIG_IGN);  // a file over `ulimit -f` then fails by itself, as on a full disk
  if (has_launcher()) std::signal(SIGCONT, [](int) { continue_time = SignalClock::now(); });
}

void stop_on_signals() {
  can_stop = true;
  for (const int signal : stopping_signals) handle_unless_ignored(signal);
}

void throw_if_signalled() {
  if (const int signal = stop_signal) throw Cancelled(signal == SIGINT ? "interrupted" : "stopped by a signal");
}

void die_if_signalled() {
  if (const int signal = stop_signal) die_by(signal);
}

void await_launcher_signal() {
  if (!has_launcher()) return;
  std::this_thread::sleep_for(100ms);
  if (const SignalClock::time_point since = continue_time; since != SignalClock::time_point())
    std::this_thread::sleep_until(since + 3s);
}

std::atomic<const char*>& remove_on_signal(const char* path) {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGUSR1, SIGXCPU}) handle_unless_ignored(signal);
  for (std::atomic<const char*>& slot : temporary_paths) {
    if (const char* unused = nullptr; slot.compare_exchange_strong(unused, path)) return slot;
  }
  throw std::logic_error("too many output files are open");
}

}  // namespace yoke::cli
