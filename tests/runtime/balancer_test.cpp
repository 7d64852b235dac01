// Tests the balancer's decisions on simulated devices.

#include "pool/balancer.hpp"

#include <gmock/gmock.h>

#include <array>
#include <deque>
#include <map>

namespace yoke::pool {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

struct Simulation {
  std::vector<double> work_by_member;
  std::vector<double> order;  ///< Each task's work, in the order of assignment.
  double seconds = 0;
};

/// Simulates tasks of the given `works` on single-threaded devices of the given `speeds`.
Simulation simulate(const std::vector<double>& works, const std::vector<double>& speeds,
                    std::vector<Balancer::Member> members = {}) {
  members.resize(speeds.size());
  Balancer balancer(members);
  std::deque<scheduler::Job> jobs;
  for (const double work : works) balancer.submitted(jobs.emplace_back(scheduler::Job{{.work = work}}));

  Simulation result{std::vector<double>(speeds.size())};
  std::vector<double> free_at(speeds.size());
  std::multimap<double, Balancer::Assignment> completions;
  while (true) {
    while (const auto assignment = balancer.next()) {
      const std::size_t member = assignment->member;
      const double work = assignment->job->demand.work;
      free_at[member] = std::max(free_at[member], result.seconds) + work / speeds[member];
      completions.emplace(free_at[member], *assignment);
      result.work_by_member[member] += work;
      result.order.push_back(work);
    }
    if (completions.empty()) return result;
    const auto ended = completions.extract(completions.begin());
    result.seconds = ended.key();
    balancer.finished(ended.mapped(), ended.mapped().job->demand.work / speeds[ended.mapped().member]);
  }
}

TEST(Balancer, BigTasksGoFirst) { EXPECT_THAT(simulate({1, 5, 3, 8}, {1, 1}).order, ElementsAre(8, 5, 3, 1)); }

TEST(Balancer, MeasuredSpeedsMakeAllDevicesFinishTogether) {
  const Simulation result = simulate(std::vector(1000, 1.0), {1, 3, 6});
  EXPECT_THAT(result.work_by_member, ElementsAre(DoubleNear(100, 2), DoubleNear(300, 2), DoubleNear(600, 2)));
  EXPECT_NEAR(result.seconds, 100, 1);
}

TEST(Balancer, OneBadMeasurementDoesNotShutADeviceOut) {
  Balancer balancer({{}, {}});
  std::array<int, 2> tasks{};
  for (int round = 0; round < 100; ++round) {
    std::array<scheduler::Job, 2> jobs{{{{.work = 1}}, {{.work = 1}}}};
    for (scheduler::Job& job : jobs) balancer.submitted(job);
    for (const Balancer::Assignment& assignment : {*balancer.next(), *balancer.next()}) {
      const bool outlier = tasks.at(assignment.member)++ == 0 && assignment.member == 1;
      balancer.finished(assignment, outlier ? 1000 : 1);
    }
  }
  EXPECT_NEAR(tasks[1], 100, 10);
}

TEST(Balancer, WeightsDivideTheWorkWhateverTheSpeeds) {
  EXPECT_THAT(simulate(std::vector(700, 1.0), {1, 9}, {{.weight = 2.5}, {}}).work_by_member,
              ElementsAre(DoubleNear(500, 1), DoubleNear(200, 1)));
}

TEST(Balancer, ATaskWaitsForAFastDeviceRatherThanTakeAnIdleSlowOne) {
  Balancer balancer({{}, {}});
  std::deque<scheduler::Job> jobs(7, scheduler::Job{{.work = 1}});
  balancer.submitted(jobs[0]);
  balancer.submitted(jobs[1]);
  const std::array trials{balancer.next().value(), balancer.next().value()};
  for (const Balancer::Assignment& trial : trials) balancer.finished(trial, trial.member == 0 ? 100 : 1);

  for (std::size_t i = 2; i < jobs.size(); ++i) balancer.submitted(jobs[i]);
  for (int capacity = 3; capacity > 0; --capacity) EXPECT_EQ(balancer.next().value().member, 1);
  EXPECT_FALSE(balancer.next());
}

TEST(Balancer, ASmallTaskDoesNotStarve) {
  std::vector works(500, 2.0);
  works[0] = 1;
  const std::vector<double> order = simulate(works, {1, 1}).order;
  EXPECT_LT(std::ranges::find(order, 1.0) - order.begin(), 40);
}

TEST(Balancer, ALostDeviceGetsNothingAndLosingAllMakesTasksUnrunnable) {
  Balancer balancer({{}, {}});
  std::deque<scheduler::Job> jobs(4, scheduler::Job{{.work = 1}});
  for (scheduler::Job& job : jobs) balancer.submitted(job);
  balancer.lost(0);
  balancer.lost(0);
  for (int capacity = 3; capacity > 0; --capacity) EXPECT_EQ(balancer.next().value().member, 1);
  EXPECT_FALSE(balancer.next());

  balancer.lost(1);
  const Balancer::Assignment last = balancer.next().value();
  EXPECT_EQ(last.job, &jobs[3]);
  EXPECT_EQ(last.member, Balancer::no_member);
}

}  // namespace
}  // namespace yoke::pool
