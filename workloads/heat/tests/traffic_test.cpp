// Tests the launches, copies and waits of the solver on GPUs. Only the emulated ones can count them.

#include <future>

#include "emulation/control.hpp"
#include "support/patience.hpp"
#include "tests/runs.hpp"

namespace yoke::heat::testing {
namespace {

TEST(GpuHeatTraffic, OneLaunchTakesManySteps) {
  Solver solver(machine_of({"cuda:0"}), {{9, 5, 6}});
  emulation::reset();
  solver.advance(100);
  EXPECT_EQ(emulation::census().launches, 2);
}

TEST(GpuHeatTraffic, HalosPassBetweenGpusWhileTheHostWaitsForNothing) {
  const Problem problem{{9, 5, 26}};
  Solver solver(machine_of({"cuda:0", "cuda:1"}, 16), problem, {Strategy::async, Halo::exact, 1});
  solver.advance(2);
  emulation::reset();
  emulation::pause(true);
  std::future<void> advanced = std::async(std::launch::async, [&] { solver.advance(4); });
  // In each step, each GPU computes an edge and its interior, and sends the edge to the other.
  EXPECT_TRUE(yoke::testing::eventually(
      [] { return emulation::census().launches == 16 && emulation::census().peer_copies == 8; }));
  emulation::pause(false);
  advanced.get();
  EXPECT_EQ(emulation::census().bytes_to_host, 0);
  EXPECT_LE(Cells(solver).max_difference_from(solved(slabs(1), problem, 6)), tolerance_of(problem));
}

}  // namespace
}  // namespace yoke::heat::testing
