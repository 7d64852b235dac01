// Tests the sampler's averages, its reproducibility, its stopping rule and its warnings.

#include <numbers>

#include "kernels/constants.hpp"
#include "support/private_server.hpp"
#include "support/process.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

using ::testing::Contains;

Sampler sampled(const Settings& settings, const Goal& goal, const Pool& pool = simd_device()) {
  Sampler sampler(butanol(), butanol_conformers(), settings);
  sampler.run(pool, goal);
  return sampler;
}

void expect_within_errors(const Estimate& estimate, double expected, double expected_error, double max_error) {
  const double error = estimate.error.value_or(INFINITY);
  EXPECT_LT(error, max_error);
  EXPECT_NEAR(estimate.mean.value_or(NAN), expected, 4 * std::hypot(error, expected_error));
}

/// Two atoms on a spring of zero length have a mean potential energy of kT/2 for each axis, however long the time step.
TEST(SolvateSampler, GivesEquipartitionAtAnyTimeStep) {
  const Molecule spring{.atoms = {{"A", 1, 1}, {"B", 6, 12}}, .bonds = {{{0, 1}, 300, 0}}, .exclusions = {{0, 1}}};
  for (const double time_step : {0.5, 3.0}) {
    Sampler sampler(spring, {{{0, 0, 0}, {0.2, 0, 0}}},
                    {.waters = 0, .kelvin = 400, .time_step = time_step, .trajectory_steps = 9, .warm_up_steps = 500});
    sampler.run(simd_device(), {20'000});
    const Averages averages = sampler.report({20'000}).overall;
    expect_within_errors(averages.potential_energy, 1.5 * boltzmann_constant * 400, 0, 0.05);
    EXPECT_EQ(averages.acceptance() < 0.8, time_step > 1);
  }
}

using SolvateAverages = WithTestData;

TEST_F(SolvateAverages, CaffeineMatchesAnIndependentSampler) {
  if (sanitized) GTEST_SKIP() << "too long under a sanitizer";
  const Molecule caffeine = read_prmtop(solvate_data("caffeine.prmtop"));
  Sampler sampler(caffeine, read_coordinates(solvate_data("caffeine.inpcrd"), caffeine), {.waters = 0});
  sampler.run(simd_device(2), {300'000});
  const Report report = sampler.report({300'000});
  expect_within_errors(report.overall.potential_energy, -139.23, 0.04, 0.09);
  expect_within_errors(report.overall.boltzmann_factor, 1, 0, 0.003);
  EXPECT_NEAR(report.overall.potential_energy.deviation.value_or(0), 3.35, 0.15);
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST(SolvateSampler, BoltzmannFactorOfADropletIsOne) {
  const Settings rough{.waters = 12, .chains = 2, .time_step = 1, .trajectory_steps = 20};
  const Goal goal{sanitized ? 4000 : 40'000};
  const Averages averages = sampled(rough, goal).report(goal).overall;
  EXPECT_LT(averages.acceptance(), 0.9);
  expect_within_errors(averages.boltzmann_factor, 1, 0, sanitized ? 0.1 : 0.02);
}

TEST(SolvateSampler, GivesTheSameBitsOnAnyDevices) {
  const PrivateServer server("unix", simd_device(2));
  for (const bool split : {false, true}) {
    Settings settings = tiny_droplets;
    settings.split = split;
    const std::string alone = state_of(sampled(settings, {500}));
    EXPECT_EQ(state_of(sampled(settings, {500}, Pool({{simd_device(2)}, {server.connect()}, {simd_device()}}))), alone);
    ++settings.seed;
    EXPECT_NE(state_of(sampled(settings, {500})), alone);
  }
}

/// Both modes draw the same random numbers, so they diverge only as rounding errors grow.
TEST(SolvateSampler, SplitStepsFollowWholeTrajectories) {
  for (const std::size_t waters : {0, 5}) {
    Settings settings = tiny_droplets;
    settings.waters = waters;
    settings.precision = Precision::full;
    settings.time_step = 1.5;
    const Averages whole = sampled(settings, {200}).report({200}).overall;
    settings.split = true;
    const Averages split = sampled(settings, {200}).report({200}).overall;
    EXPECT_LT(whole.accepted_moves, whole.moves);
    EXPECT_EQ(split.accepted_moves, whole.accepted_moves);
    EXPECT_NEAR(split.potential_energy.mean.value_or(NAN), whole.potential_energy.mean.value_or(NAN), 1e-6);
  }
}

TEST(SolvateSampler, SurvivesTheLossOfADevice) {
  std::optional<PrivateServer> server(std::in_place, "unix", simd_device());
  const Device lost_device = server->connect();
  Sampler sampler(butanol(), butanol_conformers(), tiny_droplets);
  sampler.run(Pool({{lost_device}, {simd_device()}}), {2000}, {.on_progress = [&] { server.reset(); }});
  EXPECT_EQ(state_of(sampler), state_of(sampled(tiny_droplets, {2000})));
  EXPECT_THROW(sampler.run(lost_device, {3000}), DeviceLost);
}

TEST(SolvateSampler, TakesFreshWaterUntilTheErrorIsMet) {
  const Goal strict{.error = 1e-3, .environment_steps = 300, .max_environments = 3};
  const Report given_up = sampled(tiny_droplets, strict).report(strict);
  EXPECT_EQ(given_up.conformers.at(1).environments, 3);
  EXPECT_EQ(given_up.overall.steps, 3 * 3 * 300);
  EXPECT_THAT(given_up.warnings, Contains(HasSubstr("the energies of conformers 1, 2 have not converged")));

  const Goal goal{.error = 0.2, .environment_steps = 4000, .max_environments = 100};
  const ConformerReport met = sampled({.waters = 0, .chains = 2, .trajectory_steps = 30, .warm_up_steps = 2000}, goal)
                                  .report(goal)
                                  .conformers[0];
  EXPECT_TRUE(met.energies_converged);
  EXPECT_LE(met.averages.solute_energy.error, 0.2);
  EXPECT_THAT(met.environments, AllOf(::testing::Gt(1), ::testing::Lt(100)));
}

TEST(SolvateSampler, ChainsThatCannotMoveHaveNotConverged) {
  const Goal lax{.error = 100, .environment_steps = 100};
  const Settings unstable{.waters = 0, .chains = 128, .time_step = 20, .trajectory_steps = 10, .warm_up_steps = 100};
  const Report report = sampled(unstable, lax).report(lax);
  EXPECT_FALSE(report.conformers[0].energies_converged);
  EXPECT_EQ(report.conformers[0].environments, 1);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("hardly any move was accepted")));
}

/// The expected minima come from OpenMM 8.6.1's minimiser.
TEST(SolvateSampler, MeasuresStrainFromTheNearestMinimum) {
  const Report report = sampled(tiny_droplets, {100}).report({100});
  for (std::size_t index = 0; const double minimum : {1.784344639, 2.553133044}) {
    const ConformerReport& conformer = report.conformers.at(index++);
    EXPECT_NEAR(conformer.vacuum_minimum, minimum, 1e-4);
    EXPECT_NEAR(conformer.averages.solute_energy.mean.value_or(NAN) - conformer.strain.mean.value_or(NAN), minimum,
                1e-4);
  }
}

TEST(SolvateSampler, WarnsOfChainsThatLeaveTheirConformer) {
  const auto report_at = [](double kelvin) {
    return sampled({.waters = 0, .chains = 4, .kelvin = kelvin, .warm_up_steps = 1000, .unrestrained = true}, {10'000})
        .report({10'000});
  };
  const Report cold = report_at(50);
  EXPECT_THAT(cold.conformers[1].departed_chains, IsEmpty());
  EXPECT_NEAR(std::fabs(cold.conformers[1].rotors.at(0).start_angle), 65 * degree, 0.01);
  EXPECT_TRUE(cold.conformers[1].torsions_converged);
  const Report hot = report_at(2000);
  EXPECT_THAT(hot.conformers[1].departed_chains, ElementsAre(1, 3));
  EXPECT_THAT(hot.warnings, Contains(HasSubstr("chains have left conformers 1, 2")));
}

TEST(SolvateSampler, RefusesSettingsOutOfRange) {
  const auto with = [](const Settings& settings) { return [=] { sampled(settings, {0}); }; };
  EXPECT_THAT(with({.waters = max_waters + 1}), throws<InvalidArgument>("waters is 10001"));
  EXPECT_THAT(with({.kelvin = NAN}), throws<InvalidArgument>("temperature"));
  EXPECT_THAT(with({.trajectory_steps = 0}), throws<InvalidArgument>("trajectory"));
  EXPECT_THAT(with({}), throws<InvalidArgument>("the number of steps is 0"));
  EXPECT_THAT([] { Sampler(butanol(), {}); }, throws<InvalidArgument>("no conformer"));
}

TEST(SolvateSampler, RefusesMoreConformersThanChainsCanTake) {
  const std::vector conformers(max_chains + 1, butanol_conformers()[0]);
  EXPECT_THAT([&] { Sampler(butanol(), conformers); }, throws<InvalidArgument>("4097 conformers", "split"));
}

TEST(SolvateSampler, NamesTheEnergyOfAnIonBeyondItsDroplet) {
  const Molecule ion{.atoms = {{"MG", 12, 24.305, 2, 1.41, 0.89}}};
  const Goal goal{.steps = 10};
  // The droplet's radius is 4.4 A, and 332.06 * 2^2 * (1 - 1 / 78.4) / 4.4 is 298.
  Sampler sampler(ion, {Coordinates(1)}, {.waters = 12});
  sampler.run(simd_device(), goal);
  EXPECT_THAT(sampler.report(goal).warnings, Contains(HasSubstr("a net charge of +2.00, so about -298 kcal/mol")));
}

}  // namespace
}  // namespace yoke::solvate::testing
