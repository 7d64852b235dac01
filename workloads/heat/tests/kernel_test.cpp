// Tests the SIMD kernel against the reference on every instruction set, and tests the plan's validation.

#include <cstring>

#include "kernels/declarations.hpp"
#include "support/instruction_sets.hpp"
#include "support/matchers.hpp"
#include "tests/runs.hpp"

namespace yoke::heat::testing {
namespace {

using HeatKernels = yoke::testing::EveryInstructionSet;

TEST_P(HeatKernels, MatchesTheReferenceAroundTheEdgesOfVectors) {
  const grid::Machine reference = machine_of({"cpu"}, 1, kernels::CpuKernels::reference);
  const grid::Machine simd = slabs(1);
  int number = 0;
  for (const std::int64_t nx : {3, 4, 5, 8, 9, 10, 16, 17, 18, 32, 33, 49, 128}) {
    for (int round = 0; round < 7; ++round, ++number) {
      const Problem problem = assorted_problem({nx, 3 + number % 4, 3 + number % 7}, number);
      EXPECT_LT(solved(simd, problem, 11).max_difference_from(solved(reference, problem, 11)), tolerance_of(problem))
          << number;
    }
  }
}

YOKE_ON_EVERY_INSTRUCTION_SET(HeatKernels);

/// A server accepts these arguments from any client. AddressSanitizer checks that each task that the plan accepts stays
/// within its buffers.
TEST(HeatPlan, EveryWordOfATaskIsCheckedOrHarmless) {
  struct Tables {
    kernels::Scheme scheme{.shape = {18, 4, 24}, .stencil = kernels::Stencil::seven};
    std::array<kernels::Planes, 2> steps{{{1, 5}, {2, 4}}};
  };
  const Device device = slabs(1).devices()[0];
  const auto is_accepted = [&](const Tables& tables) {
    const auto planes = [&](std::size_t count) { return device.allocate<double>(count * 96); };
    try {
      device.run(kernels::advance<double>(std::vector{tables.scheme},
                                          std::vector(tables.steps.begin(), tables.steps.end()), planes(6), planes(4),
                                          planes(6), planes(4)));
      return true;
    } catch (const InvalidArgument&) {
      return false;
    }
  };
  EXPECT_TRUE(is_accepted({}));
  int refused = 0;
  for (std::size_t word = 0; word < sizeof(Tables) / 8; ++word) {
    for (const std::int64_t value :
         std::initializer_list<std::int64_t>{INT64_MIN, -1, 0, 1, 2, 3, 4, 24, 25, 1L << 32, 1L << 56, INT64_MAX}) {
      Tables tables;
      std::memcpy(reinterpret_cast<char*>(&tables) + 8 * word, &value, 8);
      refused += is_accepted(tables) ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 80);
}

}  // namespace
}  // namespace yoke::heat::testing
