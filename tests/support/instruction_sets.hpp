#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <vector>

#include "support/process.hpp"

namespace yoke::testing {

/// A fixture that makes SIMD kernels use the instruction set given as the test's parameter.
class EveryInstructionSet : public ::testing::TestWithParam<std::int64_t> {
 public:
  /// Returns the instruction sets to test. Under AddressSanitizer, only the machine's widest is built.
  static std::vector<std::int64_t> of_this_machine() {
    std::vector<std::int64_t> all;
    for (const std::int64_t set : {HWY_AVX3, HWY_AVX2, HWY_SSSE3, HWY_NEON}) {
      if ((hwy::SupportedTargets() & set) != 0 && (all.empty() || !address_sanitizer)) all.push_back(set);
    }
    return all;
  }

 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace yoke::testing

#define YOKE_ON_EVERY_INSTRUCTION_SET(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(Simd, Suite, ::testing::ValuesIn(Suite::of_this_machine()), \
                           [](const auto& each) { return hwy::TargetName(each.param); })
