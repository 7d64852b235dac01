// Tests the GPU's kernels against the CPU's.

#include "support/gpu.hpp"

#include <hwy/targets.h>

#include "tests/runs.hpp"

namespace yoke::heat::testing {
namespace {

class GpuHeat : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!yoke::testing::has_gpu()) GTEST_SKIP() << yoke::testing::no_gpu;
  }

  /// A CPU with fused multiply-add must match the GPU bit for bit.
  static double allowed_difference(const Problem& problem) {
    return (hwy::SupportedTargets() & (HWY_AVX2 | HWY_AVX3)) != 0 ? 0 : tolerance_of(problem);
  }
};

TEST_F(GpuHeat, MatchesTheCpuAroundTheEdgesOfBlocks) {
  const grid::Machine gpu = machine_of({"cuda:0"});
  const std::array<Size, 7> sizes{
      {{3, 3, 3}, {129, 11, 4}, {66, 3, 36}, {5, 11, 5}, {4, 4, 7}, {131, 3, 3}, {16, 70, 3}}};
  for (int number = 0; number < 70; ++number) {
    const Problem problem = assorted_problem(sizes[number / 2 % sizes.size()], number);
    EXPECT_LE(solved(gpu, problem, 3).max_difference_from(solved(slabs(1), problem, 3)), allowed_difference(problem))
        << number;
  }
}

TEST_F(GpuHeat, SharesAFieldWithTheCpu) {
  const grid::Machine mixed = machine_of({"cuda:0", "cpu", "cuda:0"}, 2);
  const bool is_small = yoke::testing::is_emulated(mixed.devices()[0]);
  for (int number = 0; number < 6; ++number) {
    const Problem problem = assorted_problem(is_small ? Size{9, 5, 26} : Size{130, 70, 100}, number);
    Solver solver(mixed, problem, {static_cast<Strategy>(number / 2), Halo::exact, 2});
    Solver expected(slabs(1), problem);
    solver.advance(5);
    expected.advance(5);
    EXPECT_LE(Cells(solver).max_difference_from(Cells(expected)), allowed_difference(problem)) << number;
    const Survey survey = solver.survey();
    EXPECT_NEAR(survey.mean, expected.survey().mean, tolerance_of(problem));
    EXPECT_NEAR(survey.least, expected.survey().least, allowed_difference(problem));
    EXPECT_NEAR(survey.greatest, expected.survey().greatest, allowed_difference(problem));
    EXPECT_NEAR(survey.change, expected.survey().change, allowed_difference(problem));
  }
}

}  // namespace
}  // namespace yoke::heat::testing
