// Tests the properties of velocity Verlet that hybrid Monte Carlo relies on.

#include <hwy/aligned_allocator.h>

#include "jobs/tables.hpp"
#include "kernels/dynamics.hpp"
#include "tests/backend_checks.hpp"

namespace yoke::solvate::testing {
namespace {

class Integrator : public ::testing::TestWithParam<Precision> {
 protected:
  void begin_trajectory(const kernels::Move& move) const { dynamics.begin_trajectory(move, start.data(), trajectory); }

  /// Returns the change of the total energy.
  double run_trajectory(const kernels::Move& move) const {
    const auto [before, after] = dynamics.run_trajectory(move, trajectory, [] {});
    return after.energy.total() + after.kinetic - before.energy.total() - before.kinetic;
  }

  const ForceFieldTables tables{butanol(), 20, {GetParam()}};
  const std::vector<double> start = to_soa(tables.shape, perturbed_droplet(20));
  const hwy::AlignedFreeUniquePtr<std::byte[]> scratch =  // NOLINT(modernize-avoid-c-arrays): Highway's type
      hwy::AllocateAligned<std::byte>(kernels::Dynamics::scratch_bytes(tables.shape));
  const kernels::Dynamics dynamics{
      kernels::simd_code(), {tables.shape, tables.parameters.data(), tables.term_atoms.data()}, scratch.get()};
  const kernels::TrajectoryState& trajectory = dynamics.own_trajectory();
};

TEST_P(Integrator, IsReversible) {
  const kernels::Move move{.steps = 100, .thermal_energy = 0.6};
  const std::span positions(trajectory.positions(move.steps), start.size());
  begin_trajectory(move);
  const double change = run_trajectory(move);
  EXPECT_THAT(positions, ::testing::Not(::testing::Pointwise(::testing::DoubleNear(0.1), start)));
  for (double& velocity : std::span(trajectory.velocities(), start.size())) velocity = -velocity;
  const bool is_single = GetParam() == Precision::single;
  EXPECT_NEAR(run_trajectory(move), -change, is_single ? 1e-3 : 1e-9);
  EXPECT_THAT(positions, ::testing::Pointwise(::testing::DoubleNear(is_single ? 1e-5 : 1e-11), start));
}

TEST_P(Integrator, EnergyErrorIsQuadraticInTheTimeStep) {
  const auto error_with = [&](std::uint32_t steps) {
    const kernels::Move move{.steps = steps, .time_step = 12.0 / steps, .thermal_energy = 0.6};
    begin_trajectory(move);
    return run_trajectory(move);
  };
  for (const std::uint32_t steps : {48, 96}) EXPECT_NEAR(error_with(steps) / error_with(2 * steps), 4, 0.15) << steps;
}

INSTANTIATE_TEST_SUITE_P(Solvate, Integrator, ::testing::Values(Precision::full, Precision::single),
                         [](const auto& each) { return each.param == Precision::full ? "double" : "single"; });

}  // namespace
}  // namespace yoke::solvate::testing
