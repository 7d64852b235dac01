#pragma once

// Five of the NAS Parallel Benchmarks (Bailey et al. 1991), on any machine of the grid.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "yoke/grid/machine.hpp"

namespace yoke::npb {

enum class Benchmark : std::uint8_t { ep, mg, bt, sp, lu };

struct Problem {
  Benchmark benchmark = Benchmark::ep;
  /// Points on a side, which for MG is a power of two. For EP, the base-2 logarithm of its number of pairs.
  std::int64_t size = 0;
  int iterations = 0;
  double time_step = 0;         ///< Of BT, SP and LU.
  bool large_smoother = false;  ///< MG's weights for the classes from B on.
};

struct Value {
  std::string name;
  double value = 0;
};

struct Outcome {
  double seconds = 0;  ///< Of the timed section, on the slowest rank.
  std::vector<Value> values;
  std::vector<std::int64_t> counts;  ///< EP's pairs, by the whole part of their larger deviate.
};

/// Adds what a server's cores need to run a benchmark.
void register_kernels(Registry& registry);

/// Throws `InvalidArgument` for a problem that cannot be, or a server's device beside others; and `OutOfMemory`.
Outcome run(const grid::Machine& machine, const Problem& problem);

/// By NASA's convention, for a rate in Mop/s.
double operations(const Problem& problem);

/// A problem with published answers.
struct Class {
  static constexpr double tolerance = 1e-8;

  /// `letter` is S, W, A, B or C. Throws `InvalidArgument`.
  static Class of(Benchmark benchmark, char letter);

  /// Whether each value is within the relative tolerance, and each count exact.
  bool verifies(const Outcome& outcome) const;

  Problem problem;
  std::vector<double> values;
  std::vector<std::int64_t> counts;
};

/// The machine, weighted by how fast each device runs a few iterations of this problem, or of a smaller one.
grid::Machine balanced(const grid::Machine& machine, const Problem& problem);

}  // namespace yoke::npb
