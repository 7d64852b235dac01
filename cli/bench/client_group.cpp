#include "bench/client_group.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <system_error>

namespace yoke::cli {
namespace {

using Seconds = std::chrono::duration<double>;

/// Returns the time on a clock that all processes of the machine share.
double seconds_now() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void sleep_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

}  // namespace

/// The flags and counters through which the clients and the measuring thread cooperate. They lie in shared memory, so
/// the same code serves threads and processes.
struct ClientGroup::SharedState {
  /// Returns how many seconds of the interval from `begin` to `end` fall inside the measurement window.
  double overlap(double begin, double end) const {
    const double start = window_start;
    return std::max(0.0, std::min(end, start + window_seconds) - std::max(begin, start));
  }

  std::atomic<bool> has_begun{false};
  std::atomic<bool> is_cancelled{false};
  std::atomic<unsigned> warm_clients{0};
  std::atomic<unsigned> finished_clients{0};
  double window_seconds = 0;
  std::atomic<double> window_start{INFINITY};
  std::array<Rates, max_clients> sums;  ///< Each client's totals, before the division by the window's length.
  std::array<char, 1024> first_error{};
};

ClientGroup::ClientGroup(const OffloadProblem& problem, unsigned clients) : problem_(problem), clients_(clients) {
  void* memory = mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  shared_ = new (memory) SharedState;
}

ClientGroup::~ClientGroup() {
  shared_->is_cancelled = true;
  threads_.clear();
  for (const pid_t process : processes_) {
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
  }
  munmap(shared_, sizeof(SharedState));
}

void ClientGroup::start_threads(const Device& device) {
  for (unsigned index = 0; index < clients_; ++index) {
    threads_.emplace_back([this, index, device] { run_client(index, [&] { return device; }); });
  }
}

void ClientGroup::start_processes(const std::function<Device()>& connect) {
  for (unsigned index = 0; index < clients_; ++index) {
    const pid_t process = fork();
    if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a client");
    if (process == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      run_client(index, connect);
      _exit(0);
    }
    processes_.push_back(process);
  }
}

void ClientGroup::run_client(unsigned index, const std::function<Device()>& connect) noexcept {
  SharedState& shared = *shared_;
  try {
    while (!shared.has_begun && !shared.is_cancelled) sleep_briefly();
    OffloadClient client(connect(), problem_);
    client.call();
    ++shared.warm_clients;
    Rates& sums = shared.sums.at(index);
    for (double begin = seconds_now(); begin < shared.window_start + shared.window_seconds && !shared.is_cancelled;) {
      const TaskTimes times = client.call();
      const double end = seconds_now();
      // A server reports durations and no timestamps, so the kernel's start is counted from the start of the call.
      const double launch = begin + Seconds(times.queued + times.copying).count();
      const double running = Seconds(times.running).count();
      const double inside = shared.overlap(launch, launch + running);
      sums.calls += inside > 0 ? inside / running : 0;
      sums.kernels += inside;
      sums.offloads += shared.overlap(begin, end);
      begin = seconds_now();
    }
    if (!shared.is_cancelled) client.check_answer();
  } catch (const std::exception& error) {
    if (!shared.is_cancelled.exchange(true)) {
      std::string_view(error.what()).copy(shared.first_error.data(), shared.first_error.size() - 1);
    }
  }
  ++shared.finished_clients;
}

void ClientGroup::wait_until(const std::function<bool()>& condition) {
  for (; !condition(); sleep_briefly()) {
    for (const pid_t process : processes_) {
      siginfo_t end{};
      waitid(P_PID, process, &end, WEXITED | WNOHANG | WNOWAIT);
      if (end.si_pid != 0 && end.si_code != CLD_EXITED)
        throw TaskFailed("a client's process was killed, perhaps for want of memory");
    }
  }
}

ClientGroup::Rates ClientGroup::measure(double seconds) {
  shared_->window_seconds = seconds;
  shared_->has_begun = true;
  wait_until([this] { return shared_->warm_clients == clients_ || shared_->is_cancelled; });
  shared_->window_start = seconds_now();
  if (!shared_->is_cancelled) std::this_thread::sleep_for(Seconds(seconds));
  wait_until([this] { return shared_->finished_clients == clients_; });
  if (shared_->is_cancelled) throw TaskFailed(shared_->first_error.data());
  Rates rates;
  for (const Rates& sums : shared_->sums) {
    rates = {rates.calls + sums.calls / seconds, rates.offloads + sums.offloads / seconds,
             rates.kernels + sums.kernels / seconds};
  }
  return rates;
}

}  // namespace yoke::cli
