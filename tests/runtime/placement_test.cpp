// Tests which cores teams and pinned workers get, on synthetic machines.

#include <numeric>
#include <set>

#include "cpu/machine.hpp"
#include "support/matchers.hpp"
#include "support/property.hpp"

namespace yoke::testing {
namespace {

using scheduler::Placement;

// hwloc numbers a synthetic machine's hardware threads in order, so dividing a number gives its core or socket.
constexpr const char* xeon_phi = "core:60 pu:4";
constexpr const char* two_sockets = "package:2 l3:2 core:4 pu:2";

std::vector<unsigned> first_cores(unsigned count) {
  std::vector<unsigned> cores(count);
  std::iota(cores.begin(), cores.end(), 0U);
  return cores;
}

Placement placement_on(const char* machine, unsigned cores) {
  const local::CoreLayout layout = cpu::pinned_layout(first_cores(cores), cores, machine);
  EXPECT_EQ(layout.pinned_cores, first_cores(cores));
  return Placement(layout.topology);
}

/// Divides the hardware threads into consecutive groups of `size`, and returns the groups that contain any of `cores`.
std::set<unsigned> groups_of(unsigned size, std::span<const unsigned> cores) {
  std::set<unsigned> groups;
  for (const unsigned core : cores) groups.insert(core / size);
  return groups;
}

std::span<const unsigned> take_team(Placement& placement, unsigned size) {
  return placement.team(placement.take(size));
}

TEST(Placement, SixtyTeamsOnSixtyCoresGetACoreEach) {
  for (const unsigned size : {1, 2, 3, 4}) {
    SCOPED_TRACE(size);
    Placement placement = placement_on(xeon_phi, 240);
    std::set<unsigned> used;
    for (int i = 0; i < 60; ++i) {
      std::set<unsigned> cores = groups_of(4, take_team(placement, size));
      EXPECT_THAT(cores, SizeIs(1));
      used.merge(cores);
    }
    EXPECT_THAT(used, SizeIs(60));
  }
}

TEST(Placement, ALargeTeamFillsAsFewCoresAsItCan) {
  Placement placement = placement_on(xeon_phi, 240);
  placement.take(1);
  EXPECT_THAT(groups_of(4, take_team(placement, 16)), SizeIs(4));
  EXPECT_THAT(groups_of(4, take_team(placement, 18)), SizeIs(5));
}

TEST(Placement, TeamsScatterOverSocketsAndThenOverCaches) {
  Placement placement = placement_on(two_sockets, 32);
  std::vector<unsigned> taken;
  for (unsigned teams = 1; teams <= 4; ++teams) {
    const std::span<const unsigned> team = take_team(placement, 4);
    EXPECT_THAT(groups_of(2, team), SizeIs(2));
    EXPECT_THAT(groups_of(8, team), SizeIs(1));
    taken.insert(taken.end(), team.begin(), team.end());
    EXPECT_THAT(groups_of(16, taken), SizeIs(std::min(teams, 2U)));
    EXPECT_THAT(groups_of(8, taken), SizeIs(teams));
  }
}

TEST(Placement, ATeamSpansSocketsOnlyIfNoneCanHoldIt) {
  Placement placement = placement_on(two_sockets, 32);
  placement.take(3);
  const unsigned leader = placement.take(16);
  EXPECT_THAT(groups_of(16, placement.team(leader)), SizeIs(1));
  placement.release(leader);
  EXPECT_THAT(groups_of(16, take_team(placement, 17)), SizeIs(2));
}

TEST(Placement, APreferredCoreWinsOnlyAmongEquals) {
  Placement placement = placement_on(two_sockets, 32);
  EXPECT_EQ(placement.take(1, 21), 21);
  EXPECT_LT(placement.take(1, 20), 16);
}

TEST(Placement, TeamsAreDisjointAndAllCoresComeBack) {
  const Placement empty = placement_on(two_sockets, 27);  // an unbalanced topology
  EXPECT_TRUE(holds(
      [&] {
        Placement placement = empty;
        std::vector<unsigned> leaders;
        std::set<unsigned> taken;
        for (int step = 0; step < 40; ++step) {
          const unsigned size = any_between(1U, 9U);
          for (; placement.free_cores() < size; leaders.pop_back()) {
            std::swap(leaders[any_between<std::size_t>(0, leaders.size() - 1)], leaders.back());
            for (const unsigned core : placement.team(leaders.back())) taken.erase(core);
            placement.release(leaders.back());
          }
          const std::span<const unsigned> team =
              placement.team(leaders.emplace_back(placement.take(size, any_between(0U, 26U))));
          RC_ASSERT(team.size() == size);
          for (const unsigned core : team) RC_ASSERT(core < 27U && taken.insert(core).second);
          RC_ASSERT(placement.free_cores() == 27 - taken.size());
        }
      },
      50));
}

TEST(PinnedLayout, FewerWorkersThanCoresAreSpreadOut) {
  EXPECT_THAT(groups_of(4, cpu::pinned_layout(first_cores(240), 60, xeon_phi).pinned_cores), SizeIs(60));
  EXPECT_THAT(groups_of(16, cpu::pinned_layout(first_cores(32), 2, two_sockets).pinned_cores), SizeIs(2));
  EXPECT_THAT(groups_of(8, cpu::pinned_layout(first_cores(32), 4, two_sockets).pinned_cores), SizeIs(4));
}

TEST(PinnedLayout, KeepsToTheCoresNamedAndKnowsWhichAreSiblings) {
  // As Linux numbers them: hardware threads 0 and 4 share a core.
  const std::vector<unsigned> named{0, 1, 4, 5};
  const local::CoreLayout layout = cpu::pinned_layout(named, 4, "core:4 pu:2(indexes=0,4,1,5,2,6,3,7)");
  EXPECT_THAT(layout.pinned_cores, ElementsAre(0, 4, 1, 5));
  Placement placement(layout.topology);
  EXPECT_THAT(groups_of(1, take_team(placement, 2)), ElementsAre(0, 1));
}

TEST(PinnedLayout, CompactPinningFillsTheCoresInOrder) {
  const local::CoreLayout layout = cpu::pinned_layout(first_cores(32), 6, two_sockets, Pinning::compact);
  EXPECT_EQ(layout.pinned_cores, first_cores(6));
  Placement placement(layout.topology, Pinning::compact);
  EXPECT_THAT(groups_of(1, take_team(placement, 1)), ElementsAre(0));
  EXPECT_THAT(groups_of(1, take_team(placement, 2)), ElementsAre(2, 3));  // a team still keeps together
  EXPECT_THAT(groups_of(1, take_team(placement, 1)), ElementsAre(1));
}

TEST(PinnedLayout, RefusesCoresThatTheMachineLacks) {
  EXPECT_THAT([] { cpu::pinned_layout(first_cores(33), 1, two_sockets); }, throws<InvalidArgument>("32 of the 33"));
}

}  // namespace
}  // namespace yoke::testing
