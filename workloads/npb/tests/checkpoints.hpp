#pragma once

// Reference values for the tests, from npb.json. A checkpoint is the result of one of NASA's programs that was stopped
// after a few iterations.

#include <gtest/gtest.h>

#include "yoke/npb/npb.hpp"

namespace yoke::npb::testing {

/// The fixture of tests that run once for each of the five benchmarks.
class EveryBenchmark : public ::testing::TestWithParam<Benchmark> {
 public:
  static auto all() {
    return ::testing::Values(Benchmark::ep, Benchmark::mg, Benchmark::bt, Benchmark::sp, Benchmark::lu);
  }
  static std::string name_of(const ::testing::TestParamInfo<Benchmark>& each);
};

/// Returns a class as NASA publishes it.
Class published_class(Benchmark benchmark, char letter);

/// Runs the problem of each checkpoint and compares the results. EP has none, so it is compared with a serial
/// computation of 2^14 pairs.
void expect_checkpoints_match(const grid::Machine& machine, Benchmark benchmark);

}  // namespace yoke::npb::testing
