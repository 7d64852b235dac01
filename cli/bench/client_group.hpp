#pragma once

#include <sys/types.h>

#include <functional>
#include <thread>
#include <vector>

#include "bench/offload_client.hpp"

namespace yoke::cli {

/// Runs several clients, as threads or as processes, that each make one call after another. It measures their
/// throughput during a window of time in which all of them are active.
class ClientGroup {
 public:
  static constexpr unsigned max_clients = 200;

  /// Totals over all clients, divided by the window's length.
  struct Rates {
    double calls = 0;     ///< Calls per second.
    double offloads = 0;  ///< The mean number of calls in progress.
    double kernels = 0;   ///< The mean number of kernels running.
  };

  ClientGroup(const OffloadProblem& problem, unsigned clients);
  ClientGroup(const ClientGroup&) = delete;
  ClientGroup& operator=(const ClientGroup&) = delete;
  ~ClientGroup();

  void start_threads(const Device& device);
  /// Forks the clients, which call `connect` once `measure` begins. Call this before the process has other threads.
  void start_processes(const std::function<Device()>& connect);

  /// Measures for `seconds`, from the moment when every client has completed one call. Throws if any client fails or
  /// gets a wrong answer.
  Rates measure(double seconds);

 private:
  struct SharedState;

  void run_client(unsigned index, const std::function<Device()>& connect) noexcept;
  /// Polls until `condition` holds. Throws `TaskFailed` if a client's process is killed.
  void wait_until(const std::function<bool()>& condition);

  const OffloadProblem& problem_;
  unsigned clients_;
  SharedState* shared_;
  std::vector<std::jthread> threads_;
  std::vector<pid_t> processes_;
};

}  // namespace yoke::cli
