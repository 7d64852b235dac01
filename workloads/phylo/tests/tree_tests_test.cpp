// Tests the bootstrap and the tests of trees against probability theory.

#include "statistics/tree_tests.hpp"

#include "statistics/multiscale.hpp"
#include "support/matchers.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using yoke::testing::throws;

double normal_above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }

auto fields_of(const TreeTest& test) {
  return std::tuple(test.delta_lnl, test.bp_rell, test.p_kh, test.p_sh, test.p_au);
}

Score score_of(std::vector<double> patterns, const PatternCounts& counts) {
  return {.log_likelihood = std::inner_product(patterns.begin(), patterns.end(), counts.sites.begin(), 0.0),
          .pattern_log_likelihoods = std::move(patterns)};
}

TEST(TreeTests, BinomialNumbersHaveTheirDistribution) {
  constexpr int draws = 40'000;
  RandomStream random(1, 0);
  for (const auto& [trials, probability] :
       {std::pair(5, 0.3), std::pair(1000, 0.009), std::pair(25, 0.45), std::pair(400, 0.8)}) {
    std::vector<double> counts(trials + 1);
    for (int draw = 0; draw < draws; ++draw) ++counts.at(random.binomial(trials, probability));
    double log_mass = trials * std::log1p(-probability);
    double difference = 0;
    for (int k = 0; k < trials; ++k) {
      difference += counts[k] / draws - std::exp(log_mass);
      ASSERT_LT(std::abs(difference), 1.95 / std::sqrt(draws)) << trials;  // Kolmogorov's bound at the 0.1% level
      log_mass += std::log((trials - k) / (k + 1.0) * probability / (1 - probability));
    }
  }
}

TEST(TreeTests, EachPartitionKeepsItsSize) {
  // Two partitions of 3,000 and 700 sites, with rare and frequent patterns. Each tree counts the draws of one.
  PatternCounts counts{std::vector<std::uint32_t>(200, 10), {201, 301}};
  counts.sites.push_back(1000);
  counts.sites.resize(301, 7);
  const std::vector<double> neither(301);
  std::vector<double> first(201, 1);
  first.resize(301, 0);
  std::vector<double> second(201, 0);
  second.resize(301, 1);
  const std::vector<std::span<const double>> trees{neither, first, second};
  const std::vector<double> sums = RellBootstrap(counts, trees).resample(0.7, 1, 0, [] {});
  for (std::size_t replicate = 0; replicate < block_replicates; ++replicate) {
    EXPECT_EQ(sums[block_replicates + replicate], 2100);
    EXPECT_EQ(sums[2 * block_replicates + replicate], 490);
  }
}

TEST(TreeTests, TheAuTestRecoversDistanceAndCurvature) {
  const std::vector scales{0.5, 0.8, 1.0, 1.4};
  const auto counts_at = [&](double distance) {
    std::vector<double> counts;
    for (const double scale : scales)
      counts.push_back(1e4 * normal_above(distance * std::sqrt(scale) + 0.6 / std::sqrt(scale)));
    return counts;
  };
  EXPECT_NEAR(unbiased_p_value(scales, std::vector(1, counts_at(1)), 1e4), normal_above(0.4), 1e-6);
  // These are too few to fit, so the wider region gives the curvature.
  EXPECT_NEAR(unbiased_p_value(scales, std::vector{counts_at(3), counts_at(1)}, 1e4), normal_above(2.4), 1e-6);
}

TEST(TreeTests, TwoTreesFollowTheNormalDistributionOnAnyThreads) {
  // The trees' difference has a mean of 1 standard deviation, and a flat boundary.
  const PatternCounts counts{{5050, 4950}, {2}};
  const std::vector scores{score_of({-30, -10}, counts), score_of({-20, -20}, counts)};
  const Options options{.replicates = 20'000};
  const std::vector<TreeTest> tests = test_trees(open("cpu", {.threads = 1}), counts, scores, options);
  EXPECT_EQ(tests[0].delta_lnl, 1000);
  for (const double value :
       {tests[0].bp_rell, tests[0].p_kh, tests[0].p_sh, tests[0].p_au, 1 - tests[1].p_kh, 1 - tests[1].p_au}) {
    EXPECT_NEAR(value, normal_above(1), 0.015);
  }
  EXPECT_EQ(tests[1].p_sh, 1);
  const Device three = open("cpu", {.threads = 3});
  EXPECT_EQ(fields_of(test_trees(three, counts, scores, options)[0]), fields_of(tests[0]));
  EXPECT_NE(test_trees(three, counts, scores, {.replicates = 20'000, .seed = 2})[0].p_au, tests[0].p_au);
}

TEST(TreeTests, CopiesAndImpossibleTreesChangeNothing) {
  const Scorer scorer(open_for_phylo(), numbered_alignment({"AAAAAAAC", "AAACCAAC", "CCCAAAAA", "CCCCCAAA"}),
                      {.model = "JC", .test = true, .replicates = 1000});
  const auto score = [&](const char* tree) { return scorer.score(parse_newick(tree)); };
  const Score best = score("((0:.1,1:.1):.2,2:.1,3:.1);");
  const Score other = score("((0:.1,2:.1):.2,1:.1,3:.1);");
  const Score impossible = score("(0:0,1:0,2:1,3:1);");
  const std::vector<TreeTest> two = scorer.test(std::vector{other, best});
  std::vector<TreeTest> four =
      scorer.test(std::vector{best, impossible, other, score("((3:.1,2:.1):.1,(1:.1,0:.1):.1);")});
  four[0].bp_rell *= 2;
  EXPECT_NEAR(four[0].bp_rell, two[1].bp_rell, 1e-12);
  EXPECT_NEAR(four[2].p_au, two[0].p_au, 1e-3);
  EXPECT_EQ(four[3].p_au, four[0].p_au);
  EXPECT_EQ(fields_of(four[1]), std::tuple(HUGE_VAL, 0, 0, 0, 0));
  EXPECT_EQ(fields_of(scorer.test(std::vector{other}).at(0)), std::tuple(0, 1, 1, 1, 1));
  EXPECT_EQ(fields_of(scorer.test(std::vector{impossible}).at(0)), std::tuple(HUGE_VAL, 0, 0, 0, 0));
  EXPECT_THAT([&] { scorer.test(std::vector{Score()}); }, throws<InvalidArgument>("the option `test`"));
}

}  // namespace
}  // namespace yoke::phylo::testing
