#include "jobs/series.hpp"

#include "kernels/random.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

Estimate estimate_of(const std::vector<std::vector<double>>& chains, std::size_t max_bins = 512) {
  std::vector<Series> all(chains.size());
  std::vector<const Series*> pointers;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    for (const double sample : chains[chain]) all[chain].add(sample, max_bins);
    EXPECT_LE(all[chain].bins.size(), max_bins);
    pointers.push_back(&all[chain]);
  }
  return estimate_from(pointers);
}

/// The half chains have the means 2, 3, 6 and 9, and each has the variance 2. So R-hat squared is 1/2 + 10/2.
TEST(SolvateSeries, MatchesASumByHand) {
  const Estimate estimate = estimate_of({{1, 3, 2, 4}, {5, 7, 8, 10}});
  EXPECT_THAT(estimate.mean, ::testing::Optional(::testing::DoubleEq(5)));
  EXPECT_THAT(estimate.deviation, ::testing::Optional(::testing::DoubleEq(std::sqrt(68.0 / 7))));
  EXPECT_THAT(estimate.r_hat, ::testing::Optional(::testing::DoubleEq(std::sqrt(5.5))));
}

TEST(SolvateSeries, EndsOnSamplesThatAreNotFinite) {
  for (const double sample : {double{NAN}, double{INFINITY}, 1e300})
    EXPECT_FALSE(std::isfinite(estimate_of({{1, sample, 2, 4}}).deviation.value_or(NAN))) << sample;
}

TEST(SolvateSeries, PlotsSamplesOfAnySize) {
  constexpr double largest = std::numeric_limits<double>::max();
  for (const double energy : {double{NAN}, double{INFINITY}, largest}) {
    const Report report{.traces = {{{1, energy, 0}, {2, -energy, 0}, {energy, 0, 0}}}};
    write_plot(report, [](std::string_view svg) { EXPECT_THAT(svg, HasSubstr(">0</text>")); });
  }
}

/// If consecutive samples have the correlation c, then n samples are worth n (1 - c) / (1 + c) independent ones.
TEST(SolvateSeries, ErrorsAllowForCorrelation) {
  constexpr double correlation = 0.8;
  constexpr int runs = 40;
  constexpr std::uint32_t samples = 1500;
  double squared_errors = 0;
  for (std::uint64_t run = 0; run < runs; ++run) {
    std::vector<std::vector<double>> chains(2);
    for (std::uint32_t chain = 0; chain < 2; ++chain) {
      double value = 0;
      for (std::uint32_t draw = 0; draw < samples; ++draw) {
        value = correlation * value + 0.6 * kernels::normals({.seed = run, .chain = chain}, draw)[0];
        chains[chain].push_back(1e6 + value);
      }
    }
    const Estimate estimate = estimate_of(chains, 64);
    EXPECT_NEAR(estimate.deviation.value_or(0), 1, 0.12);
    EXPECT_NEAR(estimate.r_hat.value_or(0), 1, 0.04);
    squared_errors += std::pow(estimate.error.value_or(0), 2) / runs;
  }
  EXPECT_NEAR(squared_errors * 2 * samples * (1 - correlation) / (1 + correlation), 1, 0.2);
}

TEST(SolvateSeries, ChainsThatNeverMixAreOneSampleEach) {
  const Estimate frozen = estimate_of({std::vector(90, 1.0), std::vector(90, 2.0), std::vector(90, 6.0)});
  EXPECT_NEAR(frozen.error.value_or(0), std::sqrt(7.0 / 3), 1e-9);
}

TEST(SolvateSeries, LeavesEmptyWhatIsNotDefined) {
  EXPECT_EQ(estimate_of({{}, {}}).mean, std::nullopt);
  EXPECT_EQ(estimate_of({{3}}).mean, 3);
  EXPECT_EQ(estimate_of({{3}}).error, std::nullopt);
  const Estimate stuck = estimate_of({std::vector(40, 2.0), std::vector(40, 2.0)});
  EXPECT_EQ(stuck.r_hat, std::nullopt);
  EXPECT_EQ(stuck.effective_samples, std::nullopt);
}

}  // namespace
}  // namespace yoke::solvate::testing
