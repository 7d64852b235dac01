#pragma once

// What a pool is made from.

#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "core/failure.hpp"
#include "core/note.hpp"
#include "core/waiting.hpp"
#include "yoke/pool.hpp"

namespace yoke::pool {

/// A server that a pool was given by its address, and so can connect to again.
struct KnownServer {
  struct Outcome {
    std::vector<Device> devices;
    detail::FailurePtr failure;
  };

  /// Starts to connect. The thread is detached, because a silent host would otherwise hold up the end of the pool.
  void start_attempt() {
    std::packaged_task<Outcome()> task([open = connect, address = name]() -> Outcome {
      try {
        return {open()};
      } catch (...) {
        return {{}, detail::current_failure(address)};
      }
    });
    std::future<Outcome> result = task.get_future();
    std::thread(std::move(task)).detach();
    attempt = std::move(result);
  }

  /// Waits for the attempt, and takes its devices or throws its error.
  void collect_attempt() {
    Outcome outcome = attempt.get();
    if (outcome.failure) detail::raise(*outcome.failure);
    devices = std::move(outcome.devices);
  }

  std::string name;
  std::optional<double> weight;
  std::function<std::vector<Device>()> connect;
  std::vector<Device> devices;   ///< Those of the latest connection.
  std::future<Outcome> attempt;  ///< Valid while an attempt has not been collected.
  detail::Clock::time_point next_attempt;
};

}  // namespace yoke::pool

namespace yoke::detail {

struct PoolContents {
  std::vector<Pool::Member> members;
  std::vector<pool::KnownServer> servers;
  NoteSink on_note;
};

}  // namespace yoke::detail
