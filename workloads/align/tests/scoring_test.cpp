// Tests alphabet detection, the built-in substitution matrices and the default gap costs.

#include "yoke/align/scoring.hpp"

#include <limits>

#include "io_support.hpp"

namespace yoke::align::io_support {
namespace {

constexpr std::string_view ncbi_protein_letters = "ARNDCQEGHILKMFPSTWYVBZX*";

Alphabet alphabet_of_letters(const std::string& letters) {
  return detect_alphabet(std::vector{Sequence{"s", letters}});
}

/// Returns the sum of each score times its position in NCBI's layout, counted from 1.
std::int64_t matrix_checksum(const std::string& name) {
  const Substitution matrix = Substitution::named(name).value();
  std::int64_t sum = 0;
  std::int64_t position = 0;
  for (const char row : ncbi_protein_letters) {
    for (const char column : ncbi_protein_letters) sum += ++position * matrix.score(row, column);
  }
  return sum;
}

std::pair<int, int> default_gaps(const Substitution& substitution) {
  const Scoring scoring = with_default_gaps(substitution);
  return {scoring.gap_open, scoring.gap_extend};
}

TEST(DetectAlphabet, NeedsOnlyNucleotideCodesAndHalfOfThemCommon) {
  EXPECT_EQ(alphabet_of_letters("acgtuNNNX"), Alphabet::nucleotide);
  EXPECT_EQ(alphabet_of_letters("ACRY"), Alphabet::nucleotide);
  EXPECT_EQ(alphabet_of_letters(""), Alphabet::nucleotide);
  EXPECT_EQ(alphabet_of_letters("ACRYK"), Alphabet::protein);
  EXPECT_EQ(alphabet_of_letters("ACGTACGTe"), Alphabet::protein);
  EXPECT_EQ(alphabet_of_letters("ACGTACGT*"), Alphabet::protein);
}

TEST(MatchMismatch, AmongNucleotidesCodesMatchTheirBasesAndUnknownsScoreZero) {
  const Substitution dna = Substitution::match_mismatch(2, -3, Alphabet::nucleotide);
  EXPECT_EQ(dna.name(), "+2/-3");
  for (const char* pair : {"Aa", "Tu", "UT", "RR", "AR", "Yu", "RS"}) {
    EXPECT_EQ(dna.score(pair[0], pair[1]), 2) << pair;
    EXPECT_TRUE(dna.identical(pair[0], pair[1])) << pair;
  }
  for (const char* pair : {"AC", "CR", "RY", "Ba", "TA"}) {
    EXPECT_EQ(dna.score(pair[0], pair[1]), -3) << pair;
    EXPECT_FALSE(dna.identical(pair[0], pair[1])) << pair;
  }
  const Substitution edit = Substitution::match_mismatch(0, -1, Alphabet::nucleotide);
  for (const char* pair : {"Nn", "XX", "NA", "RI"}) {
    EXPECT_EQ(dna.score(pair[0], pair[1]), 0) << pair;
    EXPECT_EQ(edit.score(pair[0], pair[1]), -1) << pair;
  }
  for (const char letter : std::string_view("ACGTURYSWKMBDHVNXIn")) EXPECT_TRUE(dna.accepts(letter)) << letter;
  for (const char letter : std::string_view("EFJLOPQZ*-@[`{\xC1")) EXPECT_FALSE(dna.accepts(letter)) << letter;
}

TEST(MatchMismatch, AmongProteinsEveryLetterIsItself) {
  const Substitution protein = Substitution::match_mismatch(1, -1, Alphabet::protein);
  for (const char letter : std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZ*")) {
    EXPECT_TRUE(protein.accepts(letter)) << letter;
    EXPECT_EQ(protein.score(letter, letter), 1) << letter;
  }
  EXPECT_EQ(protein.score('U', 'T'), -1);
}

TEST(MatchMismatch, RefusesValuesPastTheLimit) {
  EXPECT_EQ(Substitution::match_mismatch(max_scoring_value, 0, Alphabet::protein).score('A', 'A'), max_scoring_value);
  EXPECT_THROW(Substitution::match_mismatch(max_scoring_value + 1, 0, Alphabet::protein), InvalidArgument);
  EXPECT_THROW(Substitution::match_mismatch(1, std::numeric_limits<int>::min(), Alphabet::protein), InvalidArgument);
}

TEST(BuiltInMatrix, NamesIgnoreCaseAndAllParse) {
  EXPECT_EQ(Substitution::matrix_names().size(), 16 + 50 + 2);
  for (const std::string& name : Substitution::matrix_names())
    EXPECT_EQ(Substitution::named(name).value().name(), name);
  EXPECT_EQ(Substitution::named("blosum80-Blast").value().name(), "BLOSUM80-BLAST");
  for (const char* name : {"", "BLOSUM6", "PAM1000"}) EXPECT_FALSE(Substitution::named(name)) << name;
}

TEST(BuiltInMatrix, ChecksumsEqualThoseOfOtherPackages) {
  std::int64_t blosum = 0;
  std::int64_t pam = 0;
  for (const int percent : {30, 35, 40, 45, 50, 55, 60, 62, 65, 70, 75, 80, 85, 90}) {
    blosum += percent * matrix_checksum("BLOSUM" + std::to_string(percent));
  }
  for (int distance = 10; distance <= 500; distance += 10) {
    pam += distance * matrix_checksum("PAM" + std::to_string(distance));
  }
  EXPECT_EQ(blosum, -254'627'897);                         // EMBOSS 6.6.0
  EXPECT_EQ(pam, -4'362'493'640);                          // EMBOSS 6.6.0
  EXPECT_EQ(matrix_checksum("BLOSUM100"), -685'645);       // scoring-matrices, from PyPI
  EXPECT_EQ(matrix_checksum("BLOSUM80-BLAST"), -327'148);  // NCBI's data folder
}

TEST(BuiltInMatrix, MissingLettersScoreAsTheUnknown) {
  const Substitution blosum = Substitution::named("BLOSUM62").value();
  EXPECT_EQ(blosum.score('U', 'C'), -2);
  EXPECT_EQ(blosum.score('a', 'j'), 0);

  const Substitution nuc = Substitution::named("NUC.4.4").value();
  EXPECT_EQ(nuc.alphabet(), Alphabet::nucleotide);
  EXPECT_EQ(nuc.score('U', 'T'), 5);
  EXPECT_EQ(nuc.score('A', 'R'), 1);
  EXPECT_EQ(nuc.score('X', 'A'), -2);
  EXPECT_FALSE(nuc.accepts('L'));
}

using RealMatrix = yoke::testing::WithTestData;

TEST_F(RealMatrix, Blosum62EqualsBiopythons) {
  const Substitution expected = Substitution::from_file(yoke::testing::test_data() / "align/BLOSUM62.txt");
  const Substitution built_in = Substitution::named("BLOSUM62").value();
  for (const char row : ncbi_protein_letters) {
    for (const char column : ncbi_protein_letters) EXPECT_EQ(built_in.score(row, column), expected.score(row, column));
  }
  EXPECT_EQ(published_statistics(with_default_gaps(expected)).value().lambda, 0.267);
}

TEST(DefaultGaps, AreBlastsInOurConvention) {
  EXPECT_EQ(default_scoring(Alphabet::protein).substitution.name(), "BLOSUM62");
  EXPECT_EQ(default_scoring(Alphabet::protein).gap_open, 11 + 1);
  EXPECT_EQ(default_scoring(Alphabet::nucleotide).substitution.name(), "+2/-3");
  EXPECT_EQ(default_scoring(Alphabet::nucleotide).gap_open, 5 + 2);
  EXPECT_EQ(default_gaps(Substitution::named("PAM30").value()), std::pair(9 + 1, 1));
  EXPECT_EQ(default_gaps(Substitution::named("BLOSUM45").value()), std::pair(14 + 2, 2));
  EXPECT_EQ(default_gaps(Substitution::named("NUC.4.4").value()), std::pair(10 + 6, 6));
  EXPECT_EQ(default_gaps(Substitution::match_mismatch(4, -6, Alphabet::nucleotide)), std::pair(8 + 8, 8));
}

TEST(DefaultGaps, ScoresThatBlastLacksTakeThoseOfTheDefaultScoring) {
  EXPECT_EQ(default_gaps(Substitution::named("PAM120").value()), std::pair(12, 1));
  EXPECT_EQ(default_gaps(Substitution::match_mismatch(2, -1, Alphabet::nucleotide)), std::pair(7, 2));
  EXPECT_EQ(default_gaps(Substitution::match_mismatch(0, 0, Alphabet::nucleotide)), std::pair(7, 2));
}

TEST(CheckScoring, ExplainsWhatItRefuses) {
  const auto checking = [](int open, int extend) {
    return [=] { check_scoring({default_scoring(Alphabet::nucleotide).substitution, open, extend}); };
  };
  EXPECT_NO_THROW(checking(0, 0)());
  EXPECT_NO_THROW(checking(max_scoring_value, max_scoring_value)());
  EXPECT_THAT(checking(1, 2), throws_saying<InvalidArgument>("open is 1", "extend is 2", "(k-1)*extend", "3/2"));
  EXPECT_THAT(checking(-11, -1), throws_saying<InvalidArgument>("-11", "positive numbers"));
  EXPECT_THAT(checking(max_scoring_value + 1, 1), throws_saying<InvalidArgument>("1000001", "1000000"));
}

}  // namespace
}  // namespace yoke::align::io_support
