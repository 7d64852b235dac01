// Tests how many threads the scheduler gives to tasks whose team size may vary.

#include "runtime/simulation.hpp"
#include "support/matchers.hpp"

namespace yoke::testing {
namespace {

scheduler::Demand elastic(double work) { return {.work = work, .max_threads = 60}; }

std::vector<unsigned> launched_sizes(Simulation& simulation) {
  std::vector<unsigned> sizes;
  for (const std::size_t number : simulation.launch()) sizes.push_back(simulation[number].threads);
  return sizes;
}

std::vector<unsigned> sizes_on_60_cores(const std::vector<scheduler::Demand>& demands) {
  Simulation simulation({.cores = 60});
  for (const scheduler::Demand& demand : demands) simulation.submit(demand);
  return launched_sizes(simulation);
}

TEST(TeamSize, ALoneTaskGetsAllTheCoresThatItCanUse) {
  EXPECT_THAT(sizes_on_60_cores({elastic(1e9)}), ElementsAre(60));
  EXPECT_THAT(sizes_on_60_cores({{.work = 1e9, .max_threads = 8}}), ElementsAre(8));
}

TEST(TeamSize, ManyTasksGetFewCoresEach) {
  EXPECT_THAT(sizes_on_60_cores(std::vector(15, elastic(1e9))), AllOf(SizeIs(15), Each(4)));
  EXPECT_THAT(sizes_on_60_cores(std::vector(500, elastic(1e9))), AllOf(SizeIs(60), Each(1)));
}

TEST(TeamSize, CoresGoInProportionToWork) {
  EXPECT_THAT(sizes_on_60_cores({elastic(1), elastic(3), elastic(2)}), ElementsAre(30, 20, 10));
}

TEST(TeamSize, TasksWithoutAnEstimateShareEqually) {
  EXPECT_THAT(sizes_on_60_cores(std::vector(3, elastic(0))), ElementsAre(20, 20, 20));
}

TEST(TeamSize, ATaskTakesTheCoresThatOthersCannotUse) {
  EXPECT_THAT(sizes_on_60_cores({{.work = 9}, elastic(1)}), ElementsAre(1, 59));
}

TEST(TeamSize, MemoryPerThreadLimitsIt) {
  EXPECT_THAT(sizes_on_60_cores({{.work = 1, .max_threads = 60, .memory_bytes = 25, .memory_bytes_per_thread = 10}}),
              ElementsAre(7));
}

TEST(TeamSize, WhereMemoryLetsFewRunTheyShareAllTheCores) {
  EXPECT_THAT(sizes_on_60_cores(std::vector(60, scheduler::Demand{.work = 1, .max_threads = 60, .memory_bytes = 25})),
              ElementsAre(15, 15, 15, 15));
}

TEST(TeamSize, TasksThatUseUpTheMemoryTakeTheRemainingCores) {
  std::vector demands(60, scheduler::Demand{.work = 1, .max_threads = 60, .memory_bytes = 25});
  demands[0] = {.work = 2, .memory_bytes = 50};
  EXPECT_THAT(sizes_on_60_cores(demands), ElementsAre(1, 30, 29));
}

TEST(TeamSize, ABigTaskWaitsForItsShareRatherThanStartOnAFewCores) {
  Simulation simulation({.cores = 60});
  simulation.submit({.work = 1, .min_threads = 50, .max_threads = 50});
  simulation.launch();
  simulation.submit(elastic(1000));
  EXPECT_THAT(simulation.launch(), IsEmpty());
  simulation.finish(0);
  EXPECT_THAT(launched_sizes(simulation), ElementsAre(60));
}

}  // namespace
}  // namespace yoke::testing
