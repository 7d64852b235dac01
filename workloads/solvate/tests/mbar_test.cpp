// Tests MBAR, and the free energies and errors that a hydration run derives with it, on harmonic oscillators.

#include "hydration/mbar.hpp"

#include <random>

#include "hydration/rounds.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

/// State k has the energy (x - k/2)² / (2 w²) + k in kT, with the width w = 1 + k/10.
double width_of(std::size_t state) { return 1 + static_cast<double>(state) / 10; }
double exact_free_energy(std::size_t state) { return static_cast<double>(state) - std::log(width_of(state)); }

/// Draws correlated samples for each chain, in place of a simulation. `offset` is added to the coupled state's energy.
void draw_oscillators(const HydrationSystem& system, HydrationState& run, std::size_t cell, std::uint64_t seed,
                      double offset = 0) {
  constexpr double memory = 0.8;
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  for (std::size_t chain = cell * system.chains_per_cell(); chain < (cell + 1) * system.chains_per_cell(); ++chain) {
    const std::size_t own = system.state_of(chain);
    double standard = normal(random);
    run.chains[chain].samples.assign(120, {.volume = 9000});
    for (StateEnergies& sample : run.chains[chain].samples) {
      standard = memory * standard + std::sqrt(1 - memory * memory) * normal(random);
      const double x = static_cast<double>(own) / 2 + width_of(own) * standard;
      for (std::size_t state = 0; state < kernels::state_count; ++state) {
        const auto k = static_cast<double>(state);
        sample.energies[state] =
            static_cast<float>(std::pow((x - k / 2) / width_of(state), 2) / 2 + k + (state == 0 ? offset : 0));
      }
    }
  }
}

TEST(Mbar, IsExactWhereStatesDifferByConstants) {
  const Mbar mbar({0, 30, -200, 5, 35, -195, 1, 31, -199, 2, 32, -198}, {2, 1, 1});
  EXPECT_THAT(mbar.free_energies(), ::testing::Pointwise(::testing::DoubleNear(1e-6), {0, 30, -200}));
  EXPECT_NEAR(mbar.overlap(1, 0), 0.5, 1e-6);
  EXPECT_NEAR(mbar.weight(3, 2), 0.25, 1e-6);
}

TEST(HydrationErrors, CoverTheSpreadOfCorrelatedSamples) {
  const HydrationSystem system(butanol(), {butanol_conformers()[0]}, {});
  const double kt = system.thermal_energy();
  const double exact = kt * (exact_free_energy(0) - exact_free_energy(decoupled_state)) +
                       system.tables.solute_tail_per_density() * 300 / 9000;
  constexpr int seeds = 60;
  double total_squares = 0;
  double charging_squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    HydrationState run(system);
    draw_oscillators(system, run, 0, seed);
    const FreeEnergies found = estimate_ensemble(system, run).energies;
    total_squares += std::pow((found.free_energy.mean - exact) / found.free_energy.error, 2);
    charging_squares +=
        std::pow((found.charging.mean + kt * exact_free_energy(uncharged_state)) / found.charging.error, 2);
    EXPECT_NEAR(found.charging.mean + found.vdw.mean, found.free_energy.mean, 1e-9);
  }
  // The root mean square of 60 standard normal numbers has a standard deviation of 0.09.
  EXPECT_NEAR(std::sqrt(total_squares / seeds), 0.95, 0.25);
  EXPECT_NEAR(std::sqrt(charging_squares / seeds), 0.95, 0.25);
}

TEST(HydrationErrors, ShowReplicasThatAreStuck) {
  const HydrationSystem system(butanol(), {butanol_conformers()[0]}, {});
  HydrationState run(system);
  draw_oscillators(system, run, 0, 1);
  const double mixed = estimate_ensemble(system, run).energies.free_energy.error;
  for (BoxChain& chain : run.chains) std::ranges::fill(chain.samples, StateEnergies(chain.samples[0]));
  EXPECT_GT(estimate_ensemble(system, run).energies.free_energy.error, 2 * mixed);
}

class TwoConformers : public ::testing::Test {
 protected:
  /// The cells have the same samples, but water favours the second by ln 12 in kT. In vacuum it has a quarter.
  TwoConformers() {
    draw_oscillators(system, run, 0, 1);
    draw_oscillators(system, run, 1, 1, -std::log(12));
    run.vacuum_shares = {{0.74, 0.26}, {0.76, 0.24}};
  }

  HydrationSystem system{butanol(), butanol_conformers(), {}};
  HydrationState run{system};
};

TEST_F(TwoConformers, AreWeightedByTheirSharesInVacuum) {
  const EnsembleEstimate all = estimate_ensemble(system, run);
  const FreeEnergies& first = all.cells[0].energies;
  EXPECT_NEAR(all.shares_in_vacuum[1].mean, 0.25, 1e-9);
  EXPECT_NEAR(all.shares_in_vacuum[1].error, 0.01, 1e-9);
  EXPECT_NEAR(all.shares_in_water[1].mean, 0.8, 1e-5);
  EXPECT_NEAR(all.energies.free_energy.mean,
              first.free_energy.mean - system.thermal_energy() * std::log(0.75 + 0.25 * 12), 1e-5);
  EXPECT_NEAR(all.energies.vdw.mean, first.vdw.mean, 1e-5);
  const double from_vacuum = system.thermal_energy() * 0.01 * (0.8 / 0.25 - 0.2 / 0.75);
  EXPECT_NEAR(all.energies.free_energy.error, std::hypot(first.free_energy.error * std::hypot(0.2, 0.8), from_vacuum),
              1e-5);
}

TEST_F(TwoConformers, GrowUntilTheGoalOrTheLimit) {
  const EnsembleEstimate all = estimate_ensemble(system, run);
  const double error = all.cells[0].energies.free_energy.error;
  run.round.segments = {103, 103};

  const RoundPlan met = plan_next_round(system, run.round, all, {1.01 * error});
  EXPECT_TRUE(met.is_converged);
  EXPECT_EQ(met.next, run.round);

  const RoundPlan twice = plan_next_round(system, run.round, all, {error / std::numbers::sqrt2});
  EXPECT_FALSE(twice.is_converged);
  EXPECT_THAT(twice.next.segments, Each(::testing::AllOf(::testing::Ge(203), ::testing::Le(212))));

  const RoundPlan limited = plan_next_round(system, run.round, all, {error / std::numbers::sqrt2, 60});
  EXPECT_THAT(nanoseconds_in(system, limited.next.segments), ::testing::AllOf(::testing::Gt(59), ::testing::Le(60)));
  const RoundPlan spent = plan_next_round(system, run.round, all, {error / std::numbers::sqrt2, 1});
  EXPECT_FALSE(spent.is_converged);
  EXPECT_EQ(spent.next.segments, run.round.segments);
}

}  // namespace
}  // namespace yoke::solvate::testing
