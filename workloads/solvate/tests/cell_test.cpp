// Tests that chains sample the Boltzmann distribution within their conformers' cells, and the warnings about cells.

#include "jobs/series.hpp"
#include "kernels/constants.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

using ::testing::Contains;
using ::testing::Not;

/// Returns C-C-O-H without nonbonded terms. Its torsion angle is then independent of its bonds and angles, and has the
/// density exp(-barrier (1 + cos φ) / kT).
Molecule hydroxyl(double barrier) {
  return {.atoms = {{"C1", 6, 12}, {"C2", 6, 12}, {"O", 8, 16}, {"H", 1, 1}},
          .bonds = {{{0, 1}, 300, 1.5}, {{1, 2}, 300, 1.5}, {{2, 3}, 300, 1}},
          .angles = {{{0, 1, 2}, 50, 90 * degree}, {{1, 2, 3}, 50, 90 * degree}},
          .torsions = {{{0, 1, 2, 3}, barrier, 1, 0}},
          .exclusions = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};
}

std::vector<Coordinates> hydroxyls_at(std::initializer_list<double> degrees) {
  std::vector<Coordinates> conformers;
  for (const double each : degrees) {
    conformers.push_back(
        {{1.5, 0, 0}, {0, 0, 0}, {0, 0, 1.5}, {std::cos(each * degree), std::sin(each * degree), 1.5}});
  }
  return conformers;
}

struct DegreeRange {
  double low;
  double high;
};

/// Integrates the mean angle of `hydroxyl` at 300 K by the midpoint rule.
double mean_degrees_in(const DegreeRange& range, double barrier) {
  double moment = 0;
  double total = 0;
  for (int point = 0; point < 1000; ++point) {
    const double degrees = range.low + (range.high - range.low) * (point + 0.5) / 1000;
    const double weight = std::exp(-barrier * std::cos(degrees * degree) / (boltzmann_constant * 300));
    moment += weight * degrees;
    total += weight;
  }
  return moment / total;
}

/// Runs a chain for each of `cells`, and checks that its angle fills that range and has the right mean.
Report expect_cells(const std::vector<Coordinates>& conformers, const std::vector<DegreeRange>& cells, bool split) {
  constexpr double barrier = 0.7;
  const Goal goal{split ? 15'000 : 45'000};
  Sampler sampler(hydroxyl(barrier), conformers,
                  {.waters = 0,
                   .chains = cells.size(),
                   .time_step = 2,
                   .trajectory_steps = 15,
                   .warm_up_steps = 2000,
                   .frame_every = 1,
                   .split = split});
  std::vector<std::vector<double>> angles(cells.size());
  sampler.run(
      simd_device(), goal, {[&](std::size_t chain, const Coordinates& frame) {
        const double middle = (cells[chain].low + cells[chain].high) / 2;
        angles[chain].push_back(middle + std::remainder(Rotor{{0, 1, 2, 3}}.angle_in(frame) / degree - middle, 360));
      }});
  for (std::size_t chain = 0; chain < cells.size(); ++chain) {
    SCOPED_TRACE(chain);
    const auto [lowest, highest] = std::ranges::minmax(angles[chain]);
    EXPECT_NEAR(lowest, cells[chain].low + 1, 1);
    EXPECT_NEAR(highest, cells[chain].high - 1, 1);
    Series series;
    for (const double angle : angles[chain]) series.add(angle, 512);
    const Estimate estimate = estimate_from(std::array<const Series*, 1>{&series});
    EXPECT_LT(estimate.error, 3);
    EXPECT_NEAR(estimate.mean.value_or(NAN), mean_degrees_in(cells[chain], barrier), 4 * estimate.error.value_or(0));
  }
  return sampler.report(goal);
}

TEST(SolvateCells, HoldTheBoltzmannDistribution) {
  // The second and third conformers are duplicates, so no edge lies between them.
  const Report report =
      expect_cells(hydroxyls_at({0, 80, 90, 180}), {{-60, 40}, {40, 130}, {45, 135}, {135, 240}}, false);
  const Estimate factor = report.overall.boltzmann_factor;
  EXPECT_NEAR(factor.mean.value_or(NAN), 1, 4 * factor.error.value_or(0));
  EXPECT_EQ(report.conformers[1].duplicate_of, std::nullopt);
  EXPECT_EQ(report.conformers[2].duplicate_of, 1);
  EXPECT_THAT(report.warnings, Contains(AllOf(HasSubstr("same shape as conformer 3"), HasSubstr("of conformer 2"))));
  for (const ConformerReport& conformer : report.conformers) EXPECT_THAT(conformer.departed_chains, IsEmpty());
}

TEST(SolvateCells, AreBoundedByConformersWithoutAChainEvenInASplitRun) {
  expect_cells(hydroxyls_at({90, 170}), {{30, 130}}, true);
}

TEST(SolvateCells, OneConformerIsFreeAndItsHydroxylIsWatched) {
  Sampler sampler(hydroxyl(0), hydroxyls_at({180}), {.waters = 0, .time_step = 1, .warm_up_steps = 500});
  EXPECT_TRUE(sampler.settings().unrestrained);
  sampler.run(simd_device(), {50'000});
  const Report report = sampler.report({50'000});
  EXPECT_EQ(report.overall.outside_moves, 0);
  // A free rotor spends two thirds of its time over 60° from any angle.
  EXPECT_NEAR(report.conformers[0].rotors.at(0).away, 2.0 / 3, 0.05);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("chains have left conformer 1")));
}

TEST(SolvateCells, RejectionsAtTheEdgeDoNotBlameTheTimeStep) {
  // Long trajectories of a free rotor end anywhere, and the first cell is a ninth of the circle.
  Sampler sampler(hydroxyl(0), hydroxyls_at({0, 40, -40}), {.waters = 0, .chains = 1, .trajectory_steps = 1000});
  sampler.run(simd_device(), {200'000});
  const Report report = sampler.report({200'000});
  EXPECT_LT(report.overall.acceptance(), 0.3);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("conformer 1 press against the edge")));
  EXPECT_THAT(report.warnings, Not(Contains(HasSubstr("time step"))));
}

TEST(SolvateCells, AConformerOnASlopeIsStillQuenched) {
  // The slope drives the hydrogen out of its cell within one quench. Its stretched bond holds 75 kcal/mol.
  std::vector<Coordinates> conformers = hydroxyls_at({90, 130});
  conformers[0][3][1] = 1.5;
  Sampler sampler(hydroxyl(20), conformers,
                  {.waters = 0, .chains = 1, .kelvin = 1, .trajectory_steps = 1, .warm_up_steps = 0});
  sampler.run(simd_device(), {1});
  EXPECT_LT(sampler.report({1}).overall.potential_energy.mean, 20 + 2);
  EXPECT_THAT(Rotor({{0, 1, 2, 3}}).angle_in(sampler.droplet(0)) / degree, ::testing::DoubleNear(100, 10));
}

}  // namespace
}  // namespace yoke::solvate::testing
