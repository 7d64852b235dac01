// Runs the shared checks on the reference back end, and on the SIMD back end for each instruction set of this machine.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "kernels/implementations.hpp"
#include "support/process.hpp"
#include "tests/backend_checks.hpp"

namespace yoke::phylo::testing {
namespace {

constexpr std::int64_t the_reference = 0;

/// The parameter is a Highway target, or `the_reference`.
class EveryCpuBackend : public ::testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  static Device device() {
    DeviceOptions options{.threads = 3};
    kernels::register_kernels(options.kernels,
                              GetParam() == the_reference ? kernels::reference_backend : kernels::simd_backend);
    return open("cpu", options);
  }
};

TEST_P(EveryCpuBackend, EngineAroundTheEdgesOfTilesAndBlocks) {
  const Device cpu = device();
  for (const std::size_t patterns : {1, 20, 63, 64, 65, 3000}) expect_engine_correct(cpu, 4, 4, patterns);
  for (const std::size_t states : {2, 3, 5, 7, 8, 15, 16, 20, 33, 61, 64})
    expect_engine_correct(cpu, states, 1 + states % 3, 70);
}

TEST_P(EveryCpuBackend, PreOrderDerivativesMatchFiniteDifferences) {
  const Device cpu = device();
  for (const std::size_t patterns : {1, 70}) {
    for (const std::size_t states : {2, 4, 7, 20})
      expect_pre_order_derivatives_correct(cpu, states, 1 + states % 3, patterns);
  }
}

TEST_P(EveryCpuBackend, UnderflowIsMinusInfinityUntilTheCallerScales) { expect_underflow_reported(device()); }
TEST_P(EveryCpuBackend, RandomTrees) { expect_random_trees_correct(device(), 12); }
TEST_P(EveryCpuBackend, WideStars) { expect_wide_stars_correct(device()); }
TEST_P(EveryCpuBackend, ExtremeLengths) { expect_extreme_lengths_correct(device()); }
TEST_P(EveryCpuBackend, GradientMatchesFiniteDifferences) { expect_gradient_correct(device()); }

/// Lists the back ends to test. Under AddressSanitizer, only the machine's widest instruction set is built.
std::vector<std::int64_t> backends() {
  std::vector<std::int64_t> all{the_reference};
  for (const std::int64_t set : {HWY_AVX3, HWY_AVX2, HWY_SSSE3, HWY_NEON}) {
    if ((hwy::SupportedTargets() & set) != 0 && (all.size() == 1 || !yoke::testing::address_sanitizer))
      all.push_back(set);
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Phylo, EveryCpuBackend, ::testing::ValuesIn(backends()), [](const auto& each) {
  return each.param == the_reference ? "reference" : hwy::TargetName(each.param);
});

}  // namespace
}  // namespace yoke::phylo::testing
