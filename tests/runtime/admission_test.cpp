// Tests when the scheduler starts, delays or refuses tasks and buffers, given its cores and memory.

#include "runtime/simulation.hpp"
#include "support/matchers.hpp"

namespace yoke::testing {
namespace {

/// Creates a draining buffer: one that the client has dropped, but that unfinished tasks still use.
const scheduler::Job& drop_a_buffer_of(std::size_t bytes, Simulation& simulation) {
  const scheduler::Job& buffer = simulation[simulation.request_buffer(bytes)];
  EXPECT_THAT(simulation.decide().granted, SizeIs(1));
  simulation.scheduler.buffer_dropped(buffer);
  return buffer;
}

TEST(Admission, TasksRunSideBySideUpToTheCores) {
  Simulation simulation({.cores = 3});
  for (int i = 0; i < 5; ++i) simulation.submit({});
  EXPECT_THAT(simulation.launch(), ElementsAre(0, 1, 2));
  simulation.finish(1);
  EXPECT_THAT(simulation.launch(), ElementsAre(3));
}

TEST(Admission, TasksRunSideBySideUpToTheMemory) {
  Simulation simulation({.cores = 8, .memory_bytes = 100});
  for (const std::size_t bytes : {60, 40, 1}) simulation.submit({.memory_bytes = bytes});
  EXPECT_THAT(simulation.launch(), ElementsAre(0, 1));
  simulation.finish(0);
  EXPECT_THAT(simulation.launch(), ElementsAre(2));
  EXPECT_EQ(simulation.scheduler.memory().used(), 41);
  EXPECT_EQ(simulation.scheduler.memory().peak, 100);
}

TEST(Admission, ATeamStartsOnlyWithAllItsCores) {
  Simulation simulation({.cores = 4});
  simulation.submit({.min_threads = 2, .max_threads = 2});
  simulation.submit({.min_threads = 3, .max_threads = 3});
  EXPECT_THAT(simulation.launch(), ElementsAre(0));
  EXPECT_EQ(simulation.scheduler.placement().free_cores(), 2);
  simulation.finish(0);
  EXPECT_THAT(simulation.launch(), ElementsAre(1));
  EXPECT_EQ(simulation[1].threads, 3);
}

TEST(Admission, WhatCannotFitBesideHeldBuffersIsRefusedWithoutWaitingItsTurn) {
  Simulation simulation({.cores = 1, .memory_bytes = 100});
  simulation.request_buffer(50);
  simulation.submit({.memory_bytes = 50});
  simulation.decide();
  simulation.submit({.memory_bytes = 50});
  simulation.request_buffer(50);
  const std::size_t task = simulation.submit({.memory_bytes = 51});
  const std::size_t buffer = simulation.request_buffer(51);

  EXPECT_THAT(simulation.decide().refused, ElementsAre(task, buffer));
}

TEST(Admission, AWaitingTaskIsRefusedOnceABufferHasTakenItsMemory) {
  Simulation simulation({.cores = 2, .memory_bytes = 100});
  simulation.submit({.memory_bytes = 50});
  const std::size_t waiting = simulation.submit({.memory_bytes = 60});
  simulation.decide();
  simulation.request_buffer(50);
  EXPECT_THAT(simulation.decide().refused, ElementsAre(waiting));
}

TEST(Admission, AWaitingBufferHoldsBackNewTasksUntilItIsGrantedOrWithdrawn) {
  for (const bool withdrawn : {false, true}) {
    Simulation simulation({.cores = 2, .memory_bytes = 100});
    simulation.submit({.memory_bytes = 60});
    simulation.decide();
    const std::size_t buffer = simulation.request_buffer(60);
    const std::size_t task = simulation.submit({.memory_bytes = 10});
    EXPECT_THAT(simulation.launch(), IsEmpty());

    withdrawn ? simulation.scheduler.buffer_request_withdrawn(simulation[buffer]) : simulation.finish(0);
    const Simulation::Decisions decisions = simulation.decide();
    EXPECT_THAT(decisions.granted, SizeIs(withdrawn ? 0 : 1));
    EXPECT_THAT(decisions.launched, ElementsAre(task));
  }
}

TEST(Admission, TasksStillRunWhileABufferWaitsForThemToFreeAnother) {
  Simulation simulation({.memory_bytes = 100});
  const scheduler::Job& dropped = drop_a_buffer_of(60, simulation);
  const std::size_t user = simulation.submit({});
  const std::size_t buffer = simulation.request_buffer(60);
  EXPECT_THAT(simulation.launch(), ElementsAre(user));
  simulation.finish(user);
  simulation.scheduler.buffer_freed(dropped);
  EXPECT_THAT(simulation.decide().granted, ElementsAre(buffer));
}

TEST(Admission, EvenFifoLetsATaskOvertakeWhenNothingElseCouldFreeTheMemory) {
  Simulation simulation({.memory_bytes = 100, .policy = Policy::fifo});
  const scheduler::Job& dropped = drop_a_buffer_of(60, simulation);
  const std::size_t large = simulation.submit({.memory_bytes = 60});
  const std::size_t user = simulation.submit({});
  EXPECT_THAT(simulation.launch(), ElementsAre(user));
  simulation.finish(user);
  simulation.scheduler.buffer_freed(dropped);
  EXPECT_THAT(simulation.launch(), ElementsAre(large));
}

TEST(Admission, ATaskIsRefusedWhenOnlyTasksBehindItCouldFreeTheMemory) {
  Simulation simulation({.memory_bytes = 100});
  drop_a_buffer_of(60, simulation);
  const std::size_t large = simulation.submit({.memory_bytes = 60});
  EXPECT_THAT(simulation.decide().refused, ElementsAre(large));
}

TEST(Admission, ATaskWaitsForAnotherDeviceOnlyIfThatCannotDependOnIt) {
  Simulation simulation({.memory_bytes = 100});
  drop_a_buffer_of(60, simulation);
  const std::size_t earlier = simulation.submit({.memory_bytes = 60});
  const std::size_t user = simulation.make({});
  simulation.scheduler.external_wait_began(simulation[user]);
  const std::size_t later = simulation.submit({.work = 9, .memory_bytes = 60});
  EXPECT_THAT(simulation.decide().refused, ElementsAre(earlier));

  simulation.scheduler.external_wait_ended(simulation[user]);
  EXPECT_THAT(simulation.decide().refused, ElementsAre(later));
}

TEST(Admission, ACancelledTaskIsNeitherLaunchedNorRefused) {
  Simulation simulation({.memory_bytes = 100});
  for (const std::size_t bytes : {1, 1, 1, 1, 101}) simulation.submit({.memory_bytes = bytes});
  for (const std::size_t number : {0, 2, 4}) simulation.scheduler.cancelled(simulation[number]);
  const Simulation::Decisions first = simulation.decide();
  EXPECT_THAT(first.launched, ElementsAre(1));
  EXPECT_THAT(first.refused, IsEmpty());
  simulation.finish(1);
  EXPECT_THAT(simulation.drain(), ElementsAre(3));
}

}  // namespace
}  // namespace yoke::testing
