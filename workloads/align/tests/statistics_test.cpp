// Tests bit scores and E-values against those that BLAST prints.

#include <cmath>

#include "io_support.hpp"
#include "scoring/blast_parameters.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align::io_support {
namespace {

/// Calls `published_statistics` with gap costs in BLAST's convention.
std::optional<KarlinAltschul> statistics_of(const Substitution& substitution, int existence, int extension) {
  return published_statistics({substitution, existence + extension, extension});
}

Substitution reward_penalty(int reward, int penalty) {
  return Substitution::match_mismatch(reward, penalty, Alphabet::nucleotide);
}

struct PrintedByBlast {
  Substitution substitution;
  int existence;
  int extension;
  int score;
  double bit_score;
};

// From BLAST+ 2.12.0 with -outfmt 5, and for blastp -comp_based_stats 0.
TEST(Statistics, BitScoresEqualThoseThatBlastPrints) {
  const auto matrix = [](const char* name) { return Substitution::named(name).value(); };
  for (const PrintedByBlast& printed : std::vector<PrintedByBlast>{
           {matrix("BLOSUM45"), 14, 2, 370, 109.056},
           {matrix("BLOSUM50"), 13, 2, 390, 113.428},
           {matrix("BLOSUM62"), 11, 1, 303, 121.324},
           {matrix("BLOSUM62"), 9, 2, 303, 126.069},
           {matrix("BLOSUM80-BLAST"), 10, 1, 322, 142.716},
           {matrix("BLOSUM90"), 10, 1, 350, 150.171},
           {matrix("PAM30"), 9, 1, 433, 186.842},
           {matrix("PAM70"), 10, 1, 381, 163.411},
           {matrix("PAM250"), 14, 2, 319, 89.1408},
           {Substitution::match_mismatch(9, -5, Alphabet::protein), 15, 2, 463, 191.34},
           {matrix("NUC.4.4"), 10, 6, 315, 77.9535},
           {reward_penalty(2, -3), 5, 2, 123, 112.193},
           {reward_penalty(1, -1), 3, 1, 62, 96.8139},
           {reward_penalty(1, -2), 2, 1, 61, 114.555},
           {reward_penalty(2, -5), 2, 2, 123, 101.017},
           {reward_penalty(2, -7), 2, 2, 121, 108.0},
           {reward_penalty(3, -2), 5, 5, 188, 61.474},
           {reward_penalty(3, -4), 5, 2, 190, 93.8992},
           {reward_penalty(4, -5), 5, 5, 251, 100.328},
           {reward_penalty(1, -3), 5, 2, 55, 109.522},    // higher gap costs than any in its table
           {reward_penalty(4, -6), 10, 4, 246, 112.193},  // a multiple of 2/-3
           {reward_penalty(2, -4), 0, 5, 180, 167.319},   // megablast's linear gaps
       }) {
    SCOPED_TRACE(printed.substitution.name());
    const KarlinAltschul statistics = statistics_of(printed.substitution, printed.existence, printed.extension).value();
    EXPECT_NEAR(statistics.bit_score(printed.score), printed.bit_score, 0.001);
  }
}

// These are the `eff-space` that BLAST prints for a database of that many sequences.
TEST(Statistics, SearchSpacesAreNearBlasts) {
  const KarlinAltschul blastp = published_statistics(default_scoring(Alphabet::protein)).value();
  EXPECT_NEAR(blastp.search_space(300, 2'308'183, 5000) / 396054796, 1, 0.1);
  const KarlinAltschul blastn = published_statistics(default_scoring(Alphabet::nucleotide)).value();
  EXPECT_NEAR(blastn.search_space(150, 4'639'675) / 593875584, 1, 0.02);
}

// BLAST ran with -searchsp 1000000, which turns off its correction for edges.
TEST(Statistics, EValuesEqualBlastsButOddScoresAreNotRounded) {
  KarlinAltschul blastp = published_statistics(default_scoring(Alphabet::protein)).value();
  blastp.entropy = 0;
  EXPECT_NEAR(blastp.e_value(303, 1000, 1000) / 3.00556e-31, 1, 1e-5);

  KarlinAltschul blastn = published_statistics(default_scoring(Alphabet::nucleotide)).value();
  blastn.entropy = 0;
  const double printed_for_123 = 3.14651e-28;
  EXPECT_NEAR(blastn.e_value(122, 100, 10'000) / printed_for_123, 1, 1e-5);
  EXPECT_NEAR(blastn.e_value(123, 100, 10'000) / printed_for_123, std::exp(-0.625), 1e-5);
}

TEST(Statistics, EValuesAreNeverSubnormal) {
  const KarlinAltschul bits{.lambda = std::log(2.0), .k = 1};
  EXPECT_NEAR(bits.e_value(1100, 1ULL << 40U, 1ULL << 40U) / 0x1p-1020, 1, 1e-9);
  EXPECT_EQ(bits.e_value(1030, 1, 1), 0);
  EXPECT_EQ(bits.e_value(0, 0, 1), 1);
}

// Karlin and Altschul (1990) define lambda by the sum of p_i * p_j * exp(lambda * s_ij) being 1.
TEST(Statistics, UngappedLambdasSolveTheirEquation) {
  for (const BlastnRow& row : blastn_ungapped_rows) {
    const double lambda = statistics_of(reward_penalty(row.reward, row.penalty), 100, 100).value().lambda;
    EXPECT_NEAR(0.25 * std::exp(lambda * row.reward) + 0.75 * std::exp(lambda * row.penalty), 1, 1e-4);
  }
}

TEST(Statistics, AFileIsRecognisedByItsScores) {
  const yoke::testing::ScratchFolder folder;
  const std::string rows = "A C G T\nA 2 -3 -3 -3\nC -3 2 -3 -3\nG -3 -3 2 -3\n";
  const Substitution same = Substitution::from_file(folder.write("same", rows + "T -3 -3 -3 2"));
  const Substitution other = Substitution::from_file(folder.write("other", rows + "T -3 -1 -3 2"));
  EXPECT_EQ(statistics_of(same, 5, 2).value().lambda, 0.625);
  EXPECT_FALSE(statistics_of(other, 5, 2));
  EXPECT_FALSE(statistics_of(Substitution::from_file(folder.write("small", "A C\nA 2 -3\nC -3 2")), 5, 2));
}

TEST(Statistics, ScoringsThatBlastRefusesHaveNone) {
  EXPECT_FALSE(statistics_of(Substitution::named("BLOSUM62").value(), 1, 1));
  EXPECT_FALSE(statistics_of(Substitution::named("BLOSUM80").value(), 10, 1));
  EXPECT_FALSE(statistics_of(Substitution::match_mismatch(2, -3, Alphabet::protein), 5, 2));
  EXPECT_FALSE(statistics_of(reward_penalty(2, -3), 1, 1));
  EXPECT_FALSE(statistics_of(reward_penalty(1, -4), 6, 1));
  EXPECT_FALSE(statistics_of(reward_penalty(2, -1), 5, 2));
  EXPECT_FALSE(statistics_of(reward_penalty(-2, 3), 5, 2));
}

}  // namespace
}  // namespace yoke::align::io_support
