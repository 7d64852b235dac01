// Tests how the scheduler divides cores and memory among tenants: fairness, quotas and isolation.

#include <map>

#include "runtime/simulation.hpp"
#include "support/matchers.hpp"

namespace yoke::testing {
namespace {

using scheduler::TenantState;

scheduler::Demand team_of(unsigned threads) { return {.min_threads = threads, .max_threads = threads}; }

/// Simulates tenants that compete for one device, on a simulated clock.
class CompetingTenants {
 public:
  explicit CompetingTenants(unsigned cores) : simulation({.cores = cores}) {}

  /// From now on, the tenant always has tasks of this length and team size waiting. With 0 threads, the test submits
  /// them.
  void keep_busy(TenantState* tenant, double task_seconds, unsigned threads = 1) {
    workloads_[tenant] = {task_seconds, threads};
  }
  TenantState* new_busy_tenant(double task_seconds, unsigned threads = 1) {
    TenantState* tenant = simulation.open_tenant();
    keep_busy(tenant, task_seconds, threads);
    return tenant;
  }

  /// Advances the clock, and returns the core time of the tasks that each tenant launched in that period.
  std::map<TenantState*, double> run_for(double seconds) {
    std::map<TenantState*, double> core_seconds;
    for (const double end = now_ + seconds; now_ < end;) {
      for (const std::size_t task : step()) {
        core_seconds[simulation[task].tenant] +=
            workloads_[simulation[task].tenant].task_seconds * simulation[task].threads;
      }
    }
    return core_seconds;
  }

  /// Launches every task that can start, and then finishes the one that is due first. Returns the launched tasks.
  Simulation::Numbers step() {
    for (const auto& [tenant, workload] : workloads_) {
      while (workload.threads > 0 && tenant->waiting.size() < 8) simulation.submit(team_of(workload.threads), tenant);
    }
    Simulation::Numbers launched = simulation.launch();
    for (const std::size_t task : launched)
      ends_.emplace(now_ + workloads_[simulation[task].tenant].task_seconds, task);
    const auto first = ends_.extract(ends_.begin());
    simulation.scheduler.advance_to(now_ = first.key());
    simulation.finish(first.mapped());
    return launched;
  }

  Simulation simulation;

 private:
  struct Workload {
    double task_seconds = 0;
    unsigned threads = 0;
  };

  std::map<TenantState*, Workload> workloads_;
  std::multimap<double, std::size_t> ends_;
  double now_ = 0;
};

TEST(Tenants, GetEqualCoreTimeWhateverTheLengthOfTheirTasks) {
  for (const unsigned cores : {1, 2, 4}) {
    CompetingTenants competition(cores);
    const std::array tenants{competition.new_busy_tenant(0.002), competition.new_busy_tenant(0.05)};
    auto core_seconds = competition.run_for(2);
    for (TenantState* tenant : tenants) EXPECT_NEAR(core_seconds[tenant] / cores, 1, 0.05) << cores << " cores";
  }
}

TEST(Tenants, GetEqualCoreTimeWhateverTheSizeOfTheirTeams) {
  CompetingTenants competition(4);
  const std::array tenants{competition.new_busy_tenant(0.01, 1), competition.new_busy_tenant(0.01, 3),
                           competition.new_busy_tenant(0.02, 4)};
  auto core_seconds = competition.run_for(4);
  EXPECT_GT(core_seconds[tenants[0]], 4);
  for (TenantState* tenant : tenants) EXPECT_NEAR(core_seconds[tenant], core_seconds[tenants[0]], 0.2);
}

TEST(Tenants, ANewTenantGoesNextAmongTenBusyOnesEvenIfItNeedsEveryCore) {
  for (const unsigned threads : {1, 4}) {
    CompetingTenants competition(4);
    for (int index = 0; index < 10; ++index) competition.new_busy_tenant(0.001 + 0.0001 * index);
    competition.run_for(0.5);

    const std::size_t newcomer = competition.simulation.submit(team_of(threads), competition.simulation.open_tenant());
    Simulation::Numbers launched;
    while (launched.empty()) launched = competition.step();
    EXPECT_EQ(launched.front(), newcomer);
  }
}

TEST(Tenants, IdlenessEarnsNothingAndUncontendedUseCostsNothing) {
  CompetingTenants competition(2);
  TenantState* idle_tenant = competition.simulation.open_tenant();
  competition.simulation.submit({}, idle_tenant);
  TenantState* early = competition.new_busy_tenant(0.01);
  EXPECT_NEAR(competition.run_for(10)[early], 20, 0.1);

  competition.keep_busy(idle_tenant, 0.01);
  auto core_seconds = competition.run_for(0.2);
  EXPECT_NEAR(core_seconds[early], 0.2, 0.03);
  EXPECT_NEAR(core_seconds[idle_tenant], 0.2, 0.03);
}

TEST(Tenants, CoresThatAQuotaKeptOneFromUsingCostTheOthersNothing) {
  for (const auto& [cores, team] : {std::pair{1U, 1U}, {3U, 2U}}) {
    CompetingTenants competition(8);
    competition.keep_busy(competition.simulation.open_tenant(cores), 0.013, team);
    TenantState* early = competition.new_busy_tenant(0.01);
    competition.run_for(5);

    TenantState* newcomer = competition.new_busy_tenant(0.01);
    auto core_seconds = competition.run_for(0.5);
    EXPECT_NEAR(core_seconds[early], core_seconds[newcomer], 0.1) << "a quota of " << cores;
  }
}

TEST(Tenants, OneTaskAtATimeGainsNothingOverAFullQueue) {
  CompetingTenants competition(1);
  TenantState* steady = competition.new_busy_tenant(0.001);
  TenantState* one_at_a_time = competition.simulation.open_tenant();
  competition.keep_busy(one_at_a_time, 0.1, 0);
  double steady_seconds = 0;
  for (int task = 0; task < 10; ++task) {
    competition.simulation.submit({}, one_at_a_time);
    while (one_at_a_time->active()) steady_seconds += competition.run_for(1e-9)[steady];
    steady_seconds += competition.run_for(1e-9)[steady];
  }
  EXPECT_NEAR(steady_seconds, 0.9, 0.05);
}

/// A device with four cores and 100 bytes. One tenant is limited to half of each, and the other has no quota.
class TwoTenants : public ::testing::Test {
 protected:
  /// Creates a dropped buffer that is still in use by a task which waits for its client.
  std::size_t leave_draining(TenantState* tenant, std::size_t bytes) {
    const std::size_t buffer = simulation.request_buffer(bytes, tenant);
    EXPECT_THAT(simulation.decide().granted, ElementsAre(buffer));
    simulation.scheduler.external_wait_began(simulation[simulation.make({}, tenant)]);
    simulation.scheduler.buffer_dropped(simulation[buffer]);
    return buffer;
  }

  Simulation simulation{{.cores = 4}};
  TenantState* const limited = simulation.open_tenant(2, 50);
  TenantState* const other = simulation.open_tenant();
};

TEST_F(TwoTenants, AQuotaOfCoresBoundsTeamsAndTasksAndHoldsUpNoOther) {
  const std::size_t wide = simulation.submit({.work = 1, .max_threads = 4}, limited);
  ASSERT_THAT(simulation.launch(), ElementsAre(wide));
  EXPECT_EQ(simulation[wide].threads, 2);
  simulation.finish(wide);

  const std::size_t single = simulation.submit({}, limited);
  ASSERT_THAT(simulation.launch(), ElementsAre(single));
  const std::size_t pair = simulation.submit(team_of(2), limited);
  EXPECT_THAT(simulation.launch(), IsEmpty());
  EXPECT_EQ(simulation.scheduler.wait_reason(simulation[pair]), scheduler::WaitReason::quota);
  for (int task = 0; task < 3; ++task) simulation.submit({}, other);
  EXPECT_THAT(simulation.launch(), SizeIs(3));
}

TEST_F(TwoTenants, AQuotaOfMemoryBoundsTasksAndBuffersAndHoldsUpNoOther) {
  const std::size_t huge_task = simulation.submit({.memory_bytes = 51}, limited);
  const std::size_t huge_buffer = simulation.request_buffer(51, limited);
  EXPECT_THAT(simulation.decide().refused, ElementsAre(huge_task, huge_buffer));

  const std::size_t first = simulation.submit({.memory_bytes = 30}, limited);
  const std::size_t second = simulation.submit({.memory_bytes = 30}, limited);
  EXPECT_THAT(simulation.launch(), ElementsAre(first));
  for (int task = 0; task < 2; ++task) simulation.submit({.memory_bytes = 10}, other);
  EXPECT_THAT(simulation.launch(), SizeIs(2));
  const std::size_t buffer = simulation.request_buffer(21, limited);
  simulation.submit({.memory_bytes = 10}, other);
  EXPECT_THAT(simulation.launch(), SizeIs(1));

  simulation.finish(first);
  const Simulation::Decisions decisions = simulation.decide();
  EXPECT_THAT(decisions.granted, ElementsAre(buffer));
  EXPECT_THAT(decisions.refused, ElementsAre(second));
}

TEST_F(TwoTenants, APausedTenantStartsNothingAndHoldsUpNoOther) {
  limited->paused = true;
  const std::size_t paused = simulation.submit({}, limited);
  EXPECT_THAT(simulation.launch(), IsEmpty());
  EXPECT_EQ(simulation.scheduler.wait_reason(simulation[paused]), scheduler::WaitReason::pause);
  for (int task = 0; task < 3; ++task) simulation.submit({}, other);
  EXPECT_THAT(simulation.launch(), SizeIs(3));

  limited->paused = false;
  EXPECT_THAT(simulation.launch(), ElementsAre(paused));
}

TEST_F(TwoTenants, ATenantWaitsForItsOwnDrainingBuffersAndHoldsUpNoOther) {
  const std::size_t draining = leave_draining(limited, 40);
  const std::size_t task = simulation.submit({.memory_bytes = 20}, limited);
  const std::size_t buffer = simulation.request_buffer(20, limited);
  EXPECT_THAT(simulation.decide().refused, IsEmpty());
  for (int count = 0; count < 3; ++count) simulation.submit({}, other);
  EXPECT_THAT(simulation.launch(), SizeIs(3));

  simulation.scheduler.buffer_freed(simulation[draining]);
  const Simulation::Decisions decisions = simulation.decide();
  EXPECT_THAT(decisions.granted, ElementsAre(buffer));
  EXPECT_THAT(decisions.launched, ElementsAre(task));
}

TEST_F(TwoTenants, ATaskThatWouldFreeItsTenantsQuotaWaitsForCoresAndKeepsTheTurn) {
  const std::size_t buffer = simulation.request_buffer(40, limited);
  const std::size_t running = simulation.submit(team_of(3), other);
  simulation.decide();
  const std::size_t last_user = simulation.submit(team_of(2), limited);
  simulation.scheduler.buffer_dropped(simulation[buffer]);
  simulation.submit({.work = 1, .memory_bytes = 20}, limited);
  simulation.submit({}, other);
  const Simulation::Decisions decisions = simulation.decide();
  EXPECT_THAT(decisions.refused, IsEmpty());
  EXPECT_THAT(decisions.launched, IsEmpty());

  simulation.finish(running);
  EXPECT_THAT(simulation.launch(), ::testing::Contains(last_user));
}

TEST_F(TwoTenants, NoTenantWaitsForAnothersDrainingBuffers) {
  leave_draining(limited, 50);
  const std::size_t task = simulation.submit({.memory_bytes = 51}, other);
  const std::size_t buffer = simulation.request_buffer(51, other);
  EXPECT_THAT(simulation.decide().refused, ::testing::UnorderedElementsAre(task, buffer));
}

TEST_F(TwoTenants, ATenantThatRunningTasksCannotHelpDoesNotKeepItsTurn) {
  simulation.request_buffer(60, other);
  simulation.decide();
  leave_draining(limited, 20);
  simulation.submit({.memory_bytes = 30}, limited);  // within its quota, but the device is full until its client acts
  for (int task = 0; task < 3; ++task) simulation.submit({}, other);
  EXPECT_THAT(simulation.launch(), SizeIs(3));

  const std::size_t small = simulation.submit({}, limited);
  EXPECT_THAT(simulation.launch(), ElementsAre(small));
}

}  // namespace
}  // namespace yoke::testing
