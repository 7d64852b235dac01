#pragma once

// The entry points of the five benchmarks, and the timer that they share.

#include <algorithm>
#include <chrono>

#include "yoke/npb/npb.hpp"

namespace yoke::npb {

Outcome run_ep(const grid::Machine& machine, const Problem& problem);
Outcome run_mg(const grid::Machine& machine, const Problem& problem);
Outcome run_bt(const grid::Machine& machine, const Problem& problem);
Outcome run_sp(const grid::Machine& machine, const Problem& problem);
Outcome run_lu(const grid::Machine& machine, const Problem& problem);

/// Times a section on all ranks. The devices must be idle when it starts and when it is read.
class Stopwatch {
 public:
  /// Waits for all ranks, and then starts.
  explicit Stopwatch(const grid::Machine& machine) : machine_(machine) {
    machine.together([] {});
    start_ = std::chrono::steady_clock::now();
  }

  /// Returns the elapsed time on the slowest rank. All ranks must call it.
  double seconds() const {
    const std::chrono::duration<double> own = std::chrono::steady_clock::now() - start_;
    return std::ranges::max(machine_.gather(std::vector{own.count()}));
  }

 private:
  const grid::Machine& machine_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace yoke::npb
