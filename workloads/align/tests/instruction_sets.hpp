#pragma once

// A fixture that runs a test of the CPU's kernels on each instruction set that this machine has.

#include <hwy/targets.h>

#include "support/process.hpp"
#include "tests/kernel_checks.hpp"

namespace yoke::align::kernels {

class EveryInstructionSet : public KernelChecks, public ::testing::WithParamInterface<std::int64_t> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam()) == 0)
      GTEST_SKIP() << "this machine lacks " << hwy::TargetName(GetParam());
    hwy::SetSupportedTargetsForTest(GetParam());
    open_device("cpu", {.threads = 3});
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

#if HWY_ARCH_X86
inline constexpr std::array<std::int64_t, 3> instruction_sets{HWY_AVX3, HWY_AVX2, HWY_SSSE3};
#else
inline constexpr std::array<std::int64_t, 1> instruction_sets{HWY_NEON};
#endif

/// Returns the instruction sets that the kernels are built for. Under AddressSanitizer that is only the widest here.
inline std::vector<std::int64_t> built_sets() {
  for (const std::int64_t set : instruction_sets) {
    if (testing::address_sanitizer && (hwy::SupportedTargets() & set) != 0) return {set};
  }
  return {instruction_sets.begin(), instruction_sets.end()};
}

inline std::string name_of_set(const ::testing::TestParamInfo<std::int64_t>& set) { return hwy::TargetName(set.param); }

}  // namespace yoke::align::kernels
