// Tests which cores a CPU device's workers use, and that idle workers sleep.

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <optional>

#include "cpu/limits.hpp"
#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

TEST(Cores, TheBudgetIsTheSmallerOfAffinityMaskAndQuota) {
  const std::size_t quota = cpu::read_cgroup_limits().cores.value_or(UINT_MAX);
  const Device device = open();
  EXPECT_EQ(device.info().threads, std::min(cores_of().size(), quota));
  await_workers(device.info().threads);
}

TEST(Cores, AnEmbeddedCpuPinsNothingUnlessGivenCores) {
  const Device device = open_embedded({.threads = 2});
  EXPECT_THAT(device.info().cores, IsEmpty());
  for (const pid_t worker : await_workers(2)) EXPECT_EQ(cores_of(worker), cores_of());
}

TEST(Cores, GivenCoresItPinsOneWorkerToEachAndLeavesTheCallerAlone) {
  const std::vector<unsigned> allowed = cores_of();
  if (allowed.size() < 2) GTEST_SKIP() << "on one core, pinned and unpinned look alike";
  const Device device = open(fmt::format("cpu:{},{}", allowed.front(), allowed.back()), {.threads = 2});

  std::vector<std::vector<unsigned>> masks;
  for (const pid_t worker : await_workers(2)) masks.push_back(cores_of(worker));
  EXPECT_THAT(masks, ::testing::UnorderedElementsAre(ElementsAre(allowed.front()), ElementsAre(allowed.back())));
  EXPECT_THAT(device.info().cores, ::testing::UnorderedElementsAre(allowed.front(), allowed.back()));
  EXPECT_EQ(cores_of(), allowed);
}

TEST(Cores, WorkersGetTheProcesssMaskThoughAPinnedThreadOpensTheDevice) {
  const std::vector<unsigned> allowed = cores_of();
  if (allowed.size() < 2) GTEST_SKIP() << "on one core, pinned and unpinned look alike";
  std::optional<Device> device;
  std::jthread([&] {
    const Confinement pinned(allowed.front());
    device = open_embedded({.threads = 2});
  }).join();

  for (const pid_t worker : await_workers(2)) EXPECT_EQ(cores_of(worker), allowed);
}

TEST(Cores, ConfinedToOneCoreThereIsOneWorkerAndNothingRunsElsewhere) {
  const unsigned core = cores_of().back();
  const Confinement confinement(core);
  for (const std::string& spec : {std::string("cpu"), fmt::format("cpu:{}", core)}) {
    SCOPED_TRACE(spec);
    const Device device = open(spec);
    EXPECT_EQ(device.info().threads, 1);
    for (const pid_t worker : await_workers(1)) EXPECT_THAT(cores_of(worker), ElementsAre(core));

    const Task<void> check_core =
        closure([&](Team& team) { team.run([&](unsigned) { EXPECT_EQ(sched_getcpu(), core); }); },
                {.work = 1e9, .max_threads = any_threads});
    for (int i = 0; i < 100; ++i) device.submit(check_core).wait();
    EXPECT_THAT(cores_of(), ElementsAre(core));
  }
}

TEST(Cores, RefusesToPinOutsideTheMask) {
  const unsigned core = cores_of().front();
  const Confinement confinement(core);
  EXPECT_THAT([&] { open(fmt::format("cpu:{}", core + 1)); },
              throws<InvalidArgument>(fmt::format("may not run on core {}; it has {}", core + 1, core)));
}

TEST(Cores, TeamsAndInlineCallersTogetherNeverExceedTheBudget) {
  const Device device = open_embedded({.threads = 3});
  std::atomic<unsigned> busy = 0;
  const auto count_members = [&](Team& team) {
    team.run([&](unsigned) {
      EXPECT_LE(++busy, 3);
      std::this_thread::yield();
      --busy;
    });
  };
  std::vector<std::jthread> hosts;
  for (unsigned host = 0; host < 5; ++host) {
    hosts.emplace_back([&, host] {
      for (unsigned i = 0; i < 50; ++i) device.run(closure(count_members).threads(1 + (host + i) % 3));
    });
  }
}

TEST(IdleWorkers, SleepUntilTheyAreNeeded) {
  const Device device = open_embedded({.threads = 2});
  const Task<void> wake_all = closure([](Team& team) { team.run([](unsigned) {}); }).threads(2);
  for (int round = 0; round < 2; ++round) {
    device.submit(wake_all).wait();
    for (const pid_t worker : await_workers(2)) {
      // A worker that spins is never asleep, and one that wakes on a timer keeps making context switches.
      EXPECT_TRUE(eventually([&] {
        if (!is_asleep(worker)) return false;
        const std::size_t before = context_switches(worker);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return context_switches(worker) == before;
      }));
    }
  }
}

TEST(IdleWorkers, AMemberWaitingAtABarrierSleeps) {
  const Device device = open_embedded({.threads = 2});
  std::atomic<pid_t> waiter = 0;
  device.run(closure([&](Team& team) {
               team.run([&](unsigned member) {
                 if (member == 1) waiter = gettid();
                 EXPECT_TRUE(member == 1 || eventually([&] { return waiter != 0 && is_asleep(waiter); }));
                 team.barrier();
               });
             }).threads(2));
}

}  // namespace
}  // namespace yoke::testing
