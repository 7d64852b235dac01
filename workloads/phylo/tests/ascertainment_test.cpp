// Tests +ASC against the formulas for two sequences under the model of Jukes and Cantor.

#include "support/matchers.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using yoke::testing::throws;

/// The third taxon has no data, and so must not count in the constant patterns.
Alignment variable_pair() { return numbered_alignment({"AAACCGGTTT", "CGTAGACACG", "----------"}); }

TEST(Ascertainment, EachCorrectionFollowsItsFormula) {
  const double differ = 0.75 * -std::expm1(-4 * 0.3 / 3);
  const double uncorrected = 10 * std::log(differ / 12);
  for (const auto& [model, expected] :
       {std::pair("JC+ASC", uncorrected - 10 * std::log(differ)),
        std::pair("JC+ASC_FELS{30}", uncorrected + 30 * std::log(1 - differ)),
        std::pair("JC+ASC_STAM{5/0/10/15}", uncorrected + 30 * std::log((1 - differ) / 4))}) {
    const Score score = Scorer(open_for_phylo(), variable_pair(), {.model = model, .site_likelihoods = true})
                            .score(parse_newick("(0:0.1,1:0.2,2:1);"));
    EXPECT_NEAR(score.log_likelihood, expected, 1e-8) << model;
    EXPECT_NEAR(sum_of(score.site_log_likelihoods), expected, 1e-8) << model;
  }
}

TEST(Ascertainment, AFitWithKnownCountsFindsTheDistanceOfTheWholeAlignment) {
  for (const char* model : {"JC+ASC_FELS{30}", "JC+ASC_STAM{5/0/10/15}"}) {
    const Score score = Scorer(open_for_phylo(), variable_pair(), {.model = model, .optimize = Optimize::branches})
                            .score(parse_newick("(0,1,2);"));
    EXPECT_NEAR(*score.tree.nodes[1].length + *score.tree.nodes[2].length, -0.75 * std::log(1 - 0.25 * 4 / 3), 1e-4)
        << model;
  }
}

TEST(Ascertainment, TheLeastLengthFollowsTheSizeOfTheGenome) {
  const Score score = Scorer(open_for_phylo(), numbered_alignment({"C", "A", "A"}),
                             {.model = "JC+ASC_FELS{3999999}", .optimize = Optimize::branches})
                          .score(parse_newick("(0,1,2);"));
  EXPECT_NEAR(*score.tree.nodes[1].length, 2.5e-7, 1e-8);
}

TEST(Ascertainment, ATreeOnWhichNothingVariesIsImpossible) {
  EXPECT_EQ(Scorer(open_for_phylo(), variable_pair(), {"JC+ASC"}).score(parse_newick("(0:0,1:0,2:0);")).log_likelihood,
            -HUGE_VAL);
}

TEST(Ascertainment, ConstantSitesAreRefused) {
  EXPECT_THAT(
      [] {
        Scorer(open_for_phylo(), numbered_alignment({"AACA", "CRGA", "CNGA"}), {"JC+ASC"});
      },
      throws<BadInput>("finds 2, starting with site 2"));
}

}  // namespace
}  // namespace yoke::phylo::testing
