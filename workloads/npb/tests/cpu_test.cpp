#include <cmath>

#include "support/matchers.hpp"
#include "tests/checkpoints.hpp"

namespace yoke::npb::testing {
namespace {

grid::Machine cores(std::vector<std::string> devices, unsigned threads) {
  return grid::Machine({.devices = std::move(devices), .device = {.threads = threads}});
}

TEST_P(EveryBenchmark, ClassSVerifiesOnAnyThreadsAndWeights) {
  const Class standard = Class::of(GetParam(), 'S');
  for (const grid::Machine& machine :
       {cores({"cpu"}, 1), cores({"cpu"}, 2), cores({"cpu@5", "cpu", "cpu@0.1", "cpu@3"}, 2)}) {
    EXPECT_TRUE(standard.verifies(run(machine, standard.problem))) << machine.devices().size();
  }
}

TEST_P(EveryBenchmark, CheckpointsHoldOnSlabsOfOnePlaneOrNone) {
  expect_checkpoints_match(cores({13, "cpu"}, 1), GetParam());
}

TEST_P(EveryBenchmark, ClassesAreThePublishedOnes) {
  for (const char letter : std::string_view("SWABC")) {
    const auto fields = [](const Class& each) {
      return std::tuple(each.problem.size, each.problem.iterations, each.problem.time_step, each.problem.large_smoother,
                        each.values, each.counts);
    };
    EXPECT_EQ(fields(Class::of(GetParam(), letter)), fields(published_class(GetParam(), letter))) << letter;
  }
}

TEST_P(EveryBenchmark, AnyValueThatIsOffFails) {
  const Class standard = Class::of(GetParam(), 'S');
  Outcome outcome{.counts = standard.counts};
  for (const double value : standard.values) outcome.values.push_back({"", value * (1 + 0.9e-8)});
  EXPECT_TRUE(standard.verifies(outcome));
  for (std::size_t index = 0; index < outcome.values.size(); ++index) {
    for (const double factor : {1 + 2e-9, double{NAN}}) {
      Outcome wrong = outcome;
      wrong.values[index].value *= factor;
      EXPECT_FALSE(standard.verifies(wrong));
    }
  }
}

TEST(Npb, OperationsFollowNasasConvention) {
  EXPECT_EQ(operations(Class::of(Benchmark::ep, 'C').problem), 0x1p33);
  EXPECT_EQ(operations(Class::of(Benchmark::mg, 'A').problem), 58.0 * 256 * 256 * 256 * 4);
  EXPECT_NEAR(operations(Class::of(Benchmark::bt, 'A').problem), 168.3e9, 0.1e9);
  EXPECT_NEAR(operations(Class::of(Benchmark::sp, 'A').problem), 85.0e9, 0.1e9);
  EXPECT_NEAR(operations(Class::of(Benchmark::lu, 'A').problem), 119.3e9, 0.1e9);
}

TEST(Npb, RefusesInvalidProblems) {
  using yoke::testing::throws;
  const auto running = [](const Problem& problem) { return [problem] { run(cores({"cpu"}, 1), problem); }; };
  EXPECT_THAT(running({Benchmark::mg, 48, 1}), throws<InvalidArgument>("power of two"));
  EXPECT_THAT(running({Benchmark::bt, 3, 1, 0.1}), throws<InvalidArgument>("size is 3"));
  EXPECT_THAT(running({Benchmark::lu, 12, 1}), throws<InvalidArgument>("time step is 0"));
  EXPECT_THAT([] { Class::of(Benchmark::ep, 'D'); }, throws<InvalidArgument>("S, W, A, B and C"));
}

INSTANTIATE_TEST_SUITE_P(Npb, EveryBenchmark, EveryBenchmark::all(), EveryBenchmark::name_of);

}  // namespace
}  // namespace yoke::npb::testing
