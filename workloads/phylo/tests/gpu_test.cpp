// Runs the shared checks on the GPU back end, and tests the GPU together with the CPU and with little memory.

#include "support/gpu.hpp"

#include "tests/backend_checks.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

class GpuLikelihood : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!yoke::testing::has_gpu()) GTEST_SKIP() << yoke::testing::no_gpu;
    gpu = open_for_phylo("cuda:0");
  }

  std::optional<Device> gpu;
};

TEST_F(GpuLikelihood, EngineAroundTheEdgesOfTilesAndQuads) {
  for (const std::size_t patterns : {1, 65, 2000}) expect_engine_correct(*gpu, 4, 4, patterns);
  for (const std::size_t states : {2, 5, 20, 61}) expect_engine_correct(*gpu, states, 1 + states % 3, 40);
}

TEST_F(GpuLikelihood, PreOrderDerivativesMatchFiniteDifferences) {
  for (const std::size_t states : {4, 7}) expect_pre_order_derivatives_correct(*gpu, states, 2, 70);
}

TEST_F(GpuLikelihood, UnderflowIsMinusInfinityUntilTheCallerScales) { expect_underflow_reported(*gpu); }
TEST_F(GpuLikelihood, RandomTrees) { expect_random_trees_correct(*gpu, 4); }
TEST_F(GpuLikelihood, WideStars) { expect_wide_stars_correct(*gpu); }
TEST_F(GpuLikelihood, ExtremeLengths) { expect_extreme_lengths_correct(*gpu); }
TEST_F(GpuLikelihood, GradientMatchesFiniteDifferences) { expect_gradient_correct(*gpu); }

TEST_F(GpuLikelihood, SharesPatternsWithTheCpu) {
  expect_engine_correct(Pool({{*gpu, 1}, {open_for_phylo(), 2}}), 4, 2, 190);
  expect_pre_order_derivatives_correct(Pool({{*gpu, 1}, {open_for_phylo(), 2}}), 4, 2, 190);
}

using GpuLikelihoodJobs = GpuLikelihood;

TEST_F(GpuLikelihoodJobs, MoreTilesThanBlocksInChunks) {
  const bool is_small = yoke::testing::is_emulated(*gpu);
  gpu.reset();
  std::mt19937 random(1);
  const Alignment alignment = random_alignment(random, 24, is_small ? 3000 : 400'000, "ACGT");
  const Tree tree = random_tree(random, 24, 3);
  const Options options{is_small ? "JC" : oracle_model};
  const double expected = Scorer(open_for_phylo(), alignment, options).score(tree).log_likelihood;
  for (const std::size_t memory_bytes : {std::size_t{0}, std::size_t{is_small ? 256U : 16'384U} << 10}) {
    const Scorer scorer(open_for_phylo("cuda:0", {.memory_bytes = memory_bytes}), alignment, options);
    EXPECT_NEAR(scorer.score(tree).log_likelihood, expected, 1e-12 * -expected);
  }
}

}  // namespace
}  // namespace yoke::phylo::testing
