#include "bench/crowd.hpp"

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

/// The same in all processes.
double seconds_now() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

}  // namespace

/// It lies in memory that the clients' processes share.
struct Crowd::Board {
  /// Of a span of time.
  double overlap(double begin, double end) const {
    const double opening = opens;
    return std::max(0.0, std::min(end, opening + length) - std::max(begin, opening));
  }

  std::atomic<bool> has_begun{false};
  std::atomic<bool> is_called_off{false};
  std::atomic<unsigned> warm_clients{0};
  std::atomic<unsigned> ended_clients{0};
  double length = 0;
  std::atomic<double> opens{INFINITY};
  std::array<Rates, max_clients> sums;
  std::array<char, 1024> first_error{};
};

Crowd::Crowd(const OffloadProblem& problem, unsigned clients) : problem_(problem), clients_(clients) {
  void* memory = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  board_ = new (memory) Board;
}

Crowd::~Crowd() {
  board_->is_called_off = true;
  threads_.clear();
  for (const pid_t process : processes_) {
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
  }
  munmap(board_, sizeof(Board));
}

void Crowd::start_threads(const Device& device) {
  for (unsigned index = 0; index < clients_; ++index) {
    threads_.emplace_back([this, index, device] { be_client(index, [&] { return device; }); });
  }
}

void Crowd::start_processes(const std::function<Device()>& connect) {
  for (unsigned index = 0; index < clients_; ++index) {
    const pid_t process = fork();
    if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a client");
    if (process == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      be_client(index, connect);
      _exit(0);
    }
    processes_.push_back(process);
  }
}

void Crowd::be_client(unsigned index, const std::function<Device()>& connect) noexcept {
  Board& board = *board_;
  try {
    while (!board.has_begun && !board.is_called_off) nap();
    OffloadClient client(connect(), problem_);
    client.call();
    ++board.warm_clients;
    Rates& sums = board.sums.at(index);
    for (double begin = seconds_now(); begin < board.opens + board.length && !board.is_called_off;) {
      const TaskTimes times = client.call();
      const double end = seconds_now();
      // A server's times are lengths alone, so its kernel counts as having begun when they say, after the call did.
      const double launch = begin + Seconds(times.queued + times.copying).count();
      const double running = Seconds(times.running).count();
      const double inside = board.overlap(launch, launch + running);
      sums.calls += inside > 0 ? inside / running : 0;
      sums.kernels += inside;
      sums.offloads += board.overlap(begin, end);
      begin = seconds_now();
    }
    if (!board.is_called_off) client.check_answer();
  } catch (const std::exception& error) {
    if (!board.is_called_off.exchange(true)) {
      std::string_view(error.what()).copy(board.first_error.data(), board.first_error.size() - 1);
    }
  }
  ++board.ended_clients;
}

void Crowd::await(const std::function<bool()>& condition) {
  for (; !condition(); nap()) {
    for (const pid_t process : processes_) {
      siginfo_t end{};
      waitid(P_PID, process, &end, WEXITED | WNOHANG | WNOWAIT);
      if (end.si_pid != 0 && end.si_code != CLD_EXITED)
        throw TaskFailed("a client's process was killed, perhaps for want of memory");
    }
  }
}

Crowd::Rates Crowd::measure(double seconds) {
  board_->length = seconds;
  board_->has_begun = true;
  await([this] { return board_->warm_clients == clients_ || board_->is_called_off; });
  board_->opens = seconds_now();
  if (!board_->is_called_off) std::this_thread::sleep_for(Seconds(seconds));
  await([this] { return board_->ended_clients == clients_; });
  if (board_->is_called_off) throw TaskFailed(board_->first_error.data());
  Rates rates;
  for (const Rates& sums : board_->sums) {
    rates = {rates.calls + sums.calls / seconds, rates.offloads + sums.offloads / seconds,
             rates.kernels + sums.kernels / seconds};
  }
  return rates;
}

}  // namespace yoke::cli
