// Tests the order in which each scheduling policy starts tasks, and that no task starves.

#include "runtime/simulation.hpp"
#include "support/matchers.hpp"

namespace yoke::testing {
namespace {

Simulation::Numbers order_on_one_core(Policy policy, const std::vector<scheduler::Demand>& demands) {
  Simulation simulation({.cores = 1, .policy = policy});
  for (const scheduler::Demand& demand : demands) simulation.submit(demand);
  return simulation.drain();
}

/// Repeatedly submits `competitor` and runs one task. Returns how many tasks overtook `delayed`, up to 1000.
unsigned overtakes_of(std::size_t delayed, const scheduler::Demand& competitor, Simulation& simulation) {
  unsigned overtakes = 0;
  for (; overtakes < 1000; ++overtakes) {
    simulation.submit(competitor);
    const Simulation::Numbers launched = simulation.launch();
    if (launched.empty() || launched[0] == delayed) break;
    simulation.finish(launched[0]);
  }
  return overtakes;
}

TEST(Policy, OrdersByWorkOrArrivalAndBreaksTiesByArrival) {
  const std::vector<scheduler::Demand> tasks{{.work = 2}, {.work = 3}, {.work = 1}, {.work = 2}};
  EXPECT_THAT(order_on_one_core(Policy::big_first, tasks), ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(order_on_one_core(Policy::small_first, tasks), ElementsAre(2, 0, 3, 1));
  EXPECT_THAT(order_on_one_core(Policy::fifo, tasks), ElementsAre(0, 1, 2, 3));
}

TEST(Policy, PriorityOverridesEveryPolicy) {
  for (const Policy policy : {Policy::big_first, Policy::small_first, Policy::fifo}) {
    EXPECT_THAT(order_on_one_core(policy, {{.work = 3, .priority = -1}, {.work = 1}, {.work = 2, .priority = 1}}),
                ElementsAre(2, 1, 0));
  }
}

TEST(Policy, BigFirstBackfillsAroundATaskThatDoesNotFitAndFifoDoesNot) {
  const auto launched_under = [](Policy policy) {
    Simulation simulation({.cores = 4, .memory_bytes = 100, .policy = policy});
    simulation.submit({.work = 9, .min_threads = 2, .max_threads = 2, .memory_bytes = 50});
    simulation.submit({.work = 8, .min_threads = 3, .max_threads = 3});
    simulation.submit({.work = 7, .memory_bytes = 60});
    simulation.submit({.work = 1});
    simulation.submit({.work = 2});
    return simulation.launch();
  };
  EXPECT_THAT(launched_under(Policy::big_first), ElementsAre(0, 4, 3));
  EXPECT_THAT(launched_under(Policy::fifo), ElementsAre(0));
}

TEST(Policy, BackfillOvertakesATaskOnlyBoundedlyOften) {
  for (const scheduler::Demand& large : {scheduler::Demand{.work = 9, .min_threads = 2, .max_threads = 2},
                                         scheduler::Demand{.work = 9, .memory_bytes = 100}}) {
    Simulation simulation({.cores = 2, .memory_bytes = 100});
    simulation.submit({.memory_bytes = 1});
    simulation.launch();
    const std::size_t delayed = simulation.submit(large);

    EXPECT_EQ(overtakes_of(delayed, {.work = 1}, simulation), scheduler::max_overtakes);
    simulation.finish(0);
    EXPECT_EQ(simulation.launch().at(0), delayed);
  }
}

TEST(Policy, PreferredTasksCannotStarveTheOldest) {
  const auto overtakes_under = [](Policy policy, const scheduler::Demand& competitor) {
    Simulation simulation({.cores = 1, .policy = policy});
    return overtakes_of(simulation.submit({.work = 5}), competitor, simulation);
  };
  EXPECT_EQ(overtakes_under(Policy::big_first, {.work = 9}), scheduler::max_overtakes);
  EXPECT_EQ(overtakes_under(Policy::small_first, {.work = 1}), scheduler::max_overtakes);
  EXPECT_EQ(overtakes_under(Policy::fifo, {.priority = 1}), scheduler::max_overtakes);
}

TEST(Policy, CancellingTheTaskThatAllWaitForLetsThemGo) {
  Simulation simulation({.cores = 2});
  simulation.submit({});
  simulation.launch();
  const std::size_t delayed = simulation.submit({.min_threads = 2, .max_threads = 2});
  overtakes_of(delayed, {}, simulation);
  ASSERT_THAT(simulation.launch(), IsEmpty());
  simulation.scheduler.cancelled(simulation[delayed]);
  EXPECT_THAT(simulation.launch(), SizeIs(1));
}

}  // namespace
}  // namespace yoke::testing
