// Tests that the result is bit-identical for any split, strategy, halo depth and number of threads.

#include "support/private_server.hpp"
#include "tests/runs.hpp"

namespace yoke::heat::testing {
namespace {

constexpr Size thin{21, 7, 23};

TEST(HeatBits, AnySlabsStrategyAndDepth) {
  const std::array machines{
      slabs(1), slabs(2), slabs(3), slabs(5), slabs(7), slabs(30), machine_of({"cpu@9", "cpu@0.5", "cpu@4"}, 2)};
  constexpr std::array<std::int64_t, 8> depths{1, 2, 3, 4, 7, 16, 23, 5000};
  for (int number = 0; number < 30; ++number) {
    const Problem problem = assorted_problem(thin, number);
    const Cells whole = solved(machines[0], problem, 25, {.exchange_every = 1});
    for (std::size_t split = 0; split < machines.size(); ++split) {
      const Schedule schedule{static_cast<Strategy>((number / 3 + split) % 3), Halo::exact,
                              depths[(number + split) % depths.size()]};
      EXPECT_EQ(solved(machines[split], problem, 25, schedule).max_difference_from(whole), 0)
          << number << " on " << split;
    }
  }
}

TEST(HeatBits, SourceOnACutAndStepsInTwoCalls) {
  const Problem problem{.size = thin, .source = field_of(thin, [](auto x, auto y, auto z) {
                                        return x == 9 && y == 3 && z == 11 ? 5 : 0;
                                      })};
  Solver whole(slabs(1), problem);
  whole.advance(100);
  for (const std::size_t count : {1, 2, 3, 5, 7}) {
    Solver solver(slabs(count), problem, {.exchange_every = 2});
    solver.advance(37);
    solver.advance(63);
    EXPECT_EQ(Cells(solver).max_difference_from(Cells(whole)), 0) << count;
    EXPECT_EQ(solver.survey().mean, whole.survey().mean);
    EXPECT_EQ(solver.survey().change, whole.survey().change);
  }
}

TEST(HeatBits, TilesOfATeam) {
  for (int number = 0; number < 10; ++number) {
    const Problem problem = assorted_problem({530, 61, 9}, number);
    Solver stepwise(slabs(1), problem);
    for (int step = 0; step < 21; ++step) stepwise.advance(1);
    EXPECT_EQ(solved(machine_of({"cpu"}, 1 + number % 4), problem, 21).max_difference_from(Cells(stepwise)), 0)
        << number;
  }
}

TEST(HeatBits, ServersThatEachHoldLessThanTheWhole) {
  const Problem problem = assorted_problem({40, 30, 60}, 6);  // three arrays, of 576,000 bytes each
  DeviceOptions options{.threads = 1, .memory_bytes = 1'000'000};
  register_kernels(options.kernels);
  const yoke::testing::PrivateServer first("unix", open("cpu", options));
  const yoke::testing::PrivateServer second("tcp", open("cpu", options));
  const grid::Machine both(Pool({{first.connect()}, {second.connect()}}));
  EXPECT_EQ(solved(both, problem, 30).max_difference_from(solved(slabs(1), problem, 30)), 0);
  EXPECT_THROW(Solver(grid::Machine(first.connect()), problem), OutOfMemory);
}

}  // namespace
}  // namespace yoke::heat::testing
