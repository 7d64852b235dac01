#pragma once

#include <sys/types.h>

#include <functional>
#include <thread>
#include <vector>

#include "bench/offload_client.hpp"

namespace yoke::cli {

/// Clients that each make one call after another, and what they did in a window of time in which all were active.
class Crowd {
 public:
  static constexpr unsigned max_clients = 200;

  /// Over all clients, and divided by the window's length.
  struct Rates {
    double calls = 0;
    double offloads = 0;  ///< How many calls were under way, on average.
    double kernels = 0;   ///< How many of them were running.
  };

  Crowd(const OffloadProblem& problem, unsigned clients);
  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;
  ~Crowd();

  void start_threads(const Device& device);
  /// They call `connect` once `measure` begins. This must come before the process has other threads.
  void start_processes(const std::function<Device()>& connect);

  /// The window opens once every client has had an answer. Throws if any client fails, or gets a wrong one.
  Rates measure(double seconds);

 private:
  struct Board;

  void be_client(unsigned index, const std::function<Device()>& connect) noexcept;
  void await(const std::function<bool()>& condition);

  const OffloadProblem& problem_;
  unsigned clients_;
  Board* board_;
  std::vector<std::jthread> threads_;
  std::vector<pid_t> processes_;
};

}  // namespace yoke::cli
