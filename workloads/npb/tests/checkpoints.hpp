#pragma once

#include <gtest/gtest.h>

#include "yoke/npb/npb.hpp"

namespace yoke::npb::testing {

class EveryBenchmark : public ::testing::TestWithParam<Benchmark> {
 public:
  static auto all() {
    return ::testing::Values(Benchmark::ep, Benchmark::mg, Benchmark::bt, Benchmark::sp, Benchmark::lu);
  }
  static std::string name_of(const ::testing::TestParamInfo<Benchmark>& each);
};

/// As NASA publishes it, from npb.json.
Class published_class(Benchmark benchmark, char letter);

/// Against runs of NASA's programs that were stopped early; for EP, against the definition on 2^14 pairs.
void expect_checkpoints_match(const grid::Machine& machine, Benchmark benchmark);

}  // namespace yoke::npb::testing
