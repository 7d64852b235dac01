#include <hwy/aligned_allocator.h>

#include "jobs/tables.hpp"
#include "kernels/dynamics.hpp"
#include "tests/backend_checks.hpp"

namespace yoke::solvate::testing {
namespace {

class Integrator : public ::testing::TestWithParam<Precision> {
 protected:
  void take_off(const kernels::Move& move) const { dynamics.take_off(move, start.data(), flight); }

  /// Returns the change of the whole energy.
  double fly(const kernels::Move& move) const {
    const auto [before, after] = dynamics.fly(move, flight, [] {});
    return after.energy.total() + after.kinetic - before.energy.total() - before.kinetic;
  }

  const Tables tables{butanol(), 20, {GetParam()}};
  const std::vector<double> start = laid_out(tables.shape, shaken_droplet(20));
  const hwy::AlignedFreeUniquePtr<std::byte[]> scratch =  // NOLINT(modernize-avoid-c-arrays): Highway's type
      hwy::AllocateAligned<std::byte>(kernels::Dynamics::scratch_bytes(tables.shape));
  const kernels::Dynamics dynamics{
      kernels::simd_code(), {tables.shape, tables.numbers.data(), tables.members.data()}, scratch.get()};
  const kernels::Flight& flight = dynamics.own_flight();
};

TEST_P(Integrator, IsReversible) {
  const kernels::Move move{.steps = 100, .thermal_energy = 0.6};
  const std::span positions(flight.positions(move.steps), start.size());
  take_off(move);
  const double change = fly(move);
  EXPECT_THAT(positions, ::testing::Not(::testing::Pointwise(::testing::DoubleNear(0.1), start)));
  for (double& velocity : std::span(flight.velocities(), start.size())) velocity = -velocity;
  const bool is_single = GetParam() == Precision::single;
  EXPECT_NEAR(fly(move), -change, is_single ? 1e-3 : 1e-9);
  EXPECT_THAT(positions, ::testing::Pointwise(::testing::DoubleNear(is_single ? 1e-5 : 1e-11), start));
}

TEST_P(Integrator, ErrsByTheSquareOfTheStep) {
  const auto error_with = [&](std::uint32_t steps) {
    const kernels::Move move{.steps = steps, .time_step = 12.0 / steps, .thermal_energy = 0.6};
    take_off(move);
    return fly(move);
  };
  for (const std::uint32_t steps : {48, 96}) EXPECT_NEAR(error_with(steps) / error_with(2 * steps), 4, 0.15) << steps;
}

INSTANTIATE_TEST_SUITE_P(Solvate, Integrator, ::testing::Values(Precision::full, Precision::single),
                         [](const auto& each) { return each.param == Precision::full ? "double" : "single"; });

}  // namespace
}  // namespace yoke::solvate::testing
