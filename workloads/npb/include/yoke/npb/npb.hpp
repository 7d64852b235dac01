#pragma once

// Five of the NAS Parallel Benchmarks (Bailey et al. 1991), which run on any `grid::Machine`. Link `yoke::npb`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "yoke/export.h"
#include "yoke/grid/machine.hpp"

namespace yoke::npb {

enum class Benchmark : std::uint8_t { ep, mg, bt, sp, lu };

/// A benchmark and its parameters. `Class::of` gives the standard ones.
struct Problem {
  Benchmark benchmark = Benchmark::ep;
  /// The number of points along each side, which for MG is a power of two. For EP it is the base-2 logarithm of the
  /// number of random pairs.
  std::int64_t size = 0;
  int iterations = 0;
  double time_step = 0;         ///< Only BT, SP and LU use it.
  bool large_smoother = false;  ///< Whether MG uses the smoother weights of class B and above.
};

/// A named result that is compared with NASA's, such as a residual norm.
struct Value {
  std::string name;
  double value = 0;
};

/// The time and the results of one run.
struct Outcome {
  double seconds = 0;  ///< The duration of the timed section on the slowest rank.
  std::vector<Value> values;
  std::vector<std::int64_t> counts;  ///< EP's accepted pairs, binned by the integer part of their larger magnitude.
};

/// Registers the kernel that a server's CPU device needs to run a benchmark.
YOKE_API void register_kernels(Registry& registry);

/// Runs a benchmark and waits for it. All ranks must call this, and all receive the outcome.
///
/// Throws `InvalidArgument` if the problem is invalid, or if the machine has a server's device together with any other.
/// Throws `OutOfMemory` if a device cannot hold its arrays.
YOKE_API Outcome run(const grid::Machine& machine, const Problem& problem);

/// Returns the number of operations by NASA's convention, from which the rate in Mop/s is computed.
YOKE_API double operations(const Problem& problem);

/// One of NASA's problem classes: a standard problem with its published reference values.
struct YOKE_API Class {
  static constexpr double tolerance = 1e-8;

  /// Returns class S, W, A, B or C of a benchmark. Throws `InvalidArgument` for any other letter.
  static Class of(Benchmark benchmark, char letter);

  /// Returns whether every value is within the relative `tolerance` of its reference, and every count is exact.
  bool verifies(const Outcome& outcome) const;

  Problem problem;
  std::vector<double> values;
  std::vector<std::int64_t> counts;
};

/// Returns the machine with weights that match its devices' speeds. Each device is timed alone on a few iterations of
/// this problem, or of a smaller one if it is large.
YOKE_API grid::Machine balanced(const grid::Machine& machine, const Problem& problem);

}  // namespace yoke::npb
