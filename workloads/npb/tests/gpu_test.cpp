#include "support/gpu.hpp"

#include "tests/checkpoints.hpp"

namespace yoke::npb::testing {
namespace {

class GpuBenchmark : public EveryBenchmark {
 protected:
  void SetUp() override {
    if (!yoke::testing::has_gpu()) GTEST_SKIP() << yoke::testing::no_gpu;
  }
};

TEST_P(GpuBenchmark, CheckpointsHoldBesideTheCpu) {
  expect_checkpoints_match(grid::Machine({.devices = {"cuda:0@2", "cpu", "cuda:0"}, .device = {.threads = 2}}),
                           GetParam());
}

using GpuBenchmarkJobs = GpuBenchmark;

TEST_P(GpuBenchmarkJobs, ClassVerifies) {
  const grid::Machine gpu({.devices = {"cuda:0"}, .device = {.threads = 2}});
  const Class standard = Class::of(GetParam(), yoke::testing::is_emulated(gpu.devices()[0]) ? 'S' : 'A');
  EXPECT_TRUE(standard.verifies(run(gpu, standard.problem)));
}

INSTANTIATE_TEST_SUITE_P(Npb, GpuBenchmark, EveryBenchmark::all(), EveryBenchmark::name_of);
INSTANTIATE_TEST_SUITE_P(Npb, GpuBenchmarkJobs, EveryBenchmark::all(), EveryBenchmark::name_of);

}  // namespace
}  // namespace yoke::npb::testing
