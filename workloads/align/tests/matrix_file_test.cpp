// Tests the parsing of substitution matrix files.

#include "io_support.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align::io_support {
namespace {

Substitution matrix_from(std::string_view content) {
  return Substitution::from_file(yoke::testing::ScratchFolder().write("matrix", content));
}

auto parsing(const std::string& content) {
  return [content] { matrix_from(content); };
}

TEST(MatrixFile, UntidyFilesGiveTheCleanResultWithQueriesInRows) {
  for (const std::string& content : std::vector<std::string>{
           "  A  L\nA 10 -2\nL  0  4\n",
           "\xEF\xBB\xBF# title\r\n\r\n\ta\tl\r\nl\t0\t+4 # last\r\n \r\na\t10\t-2",
           "L A\nA -2.0 10.00\nL 4.0 0.0\n",
           gzipped("A L\nA 10 -2\nL 0 4\n"),
       }) {
    SCOPED_TRACE(content);
    const Substitution matrix = matrix_from(content);
    EXPECT_EQ(matrix.alphabet(), Alphabet::protein);
    EXPECT_THAT(
        (std::vector{matrix.score('A', 'A'), matrix.score('A', 'L'), matrix.score('L', 'A'), matrix.score('L', 'L')}),
        ::testing::ElementsAre(10, -2, 0, 4));
    EXPECT_FALSE(matrix.accepts('C'));
  }
}

TEST(MatrixFile, UStandsForT) {
  for (const char* content : {"A U\nA 1 -2\nU -3 4\n", "A T U\nA 1 -2 -2\nT -3 4 4\nU -3 4 4\n"}) {
    const Substitution matrix = matrix_from(content);
    EXPECT_EQ(matrix.alphabet(), Alphabet::nucleotide);
    EXPECT_EQ(matrix.score('T', 'U'), 4);
    EXPECT_EQ(matrix.score('A', 'T'), -2);
    EXPECT_FALSE(matrix.accepts('N'));
  }
  EXPECT_THAT(parsing("T U\nT 1 0\nU 0 1\n"), throws_saying<BadInput>("matrix", "T and U differently"));
}

TEST(MatrixFile, AWrongShapeNamesTheLineAndTheCause) {
  EXPECT_THAT(parsing("#\nA C\nA 1\n"), throws_saying<BadInput>("matrix, line 3:", "has 1 scores", "2 columns"));
  EXPECT_THAT(parsing("A C\nA 1 2 3\n"), throws_saying<BadInput>("line 2:", "has 3 scores"));
  EXPECT_THAT(parsing("A C\nA 1 2\na 1 2\n"), throws_saying<BadInput>("line 3:", "two rows for A"));
  EXPECT_THAT(parsing("A a\n"), throws_saying<BadInput>("line 1:", "two columns for A"));
  EXPECT_THAT(parsing("A C\nA 1 2\n"), throws_saying<BadInput>("without a row for C"));
  EXPECT_THAT(parsing("A C\nG 1 2\n"), throws_saying<BadInput>("line 2:", "row for G but no column"));
  EXPECT_THAT(parsing("A -\n"), throws_saying<BadInput>("line 1:", "'-'"));
  EXPECT_THAT(parsing("A C\n1 2\n"), throws_saying<BadInput>("line 2:", "start of a row", "'1'"));
  EXPECT_THAT(parsing("# nothing\n"), throws_saying<BadInput>("no matrix"));
  EXPECT_THAT(parsing(std::string(2'000'000, '\n')), throws_saying<BadInput>("too many for a matrix"));
}

TEST(MatrixFile, ScoresHaveAtMostThreeDecimalsAndALimit) {
  for (const std::string score : {"1,5", "x", "-", "+", "+-1", "."}) {
    EXPECT_THAT(parsing("A\nA " + score), throws_saying<BadInput>("line 2:", score, "not a number"));
  }
  for (const std::string score : {"0.0005", "nan"}) {
    EXPECT_THAT(parsing("A\nA " + score), throws_saying<BadInput>("line 2:", score, "three decimals"));
  }
  const Substitution decimals = matrix_from("A C\nA 0.5 -1.25\nC -1 2");
  EXPECT_EQ(std::tuple(decimals.scale(), decimals.score('A', 'A'), decimals.score('A', 'C')), std::tuple(4, 2, -5));
  EXPECT_THAT(parsing("A C\nA 0.5 0\nC 0 600000"), throws_saying<BadInput>("beyond 500000"));
  for (const std::string score : {"1000001", "-1000001", "99999999999999999999"}) {
    EXPECT_THAT(parsing("A\nA " + score), throws_saying<BadInput>("line 2:", score, "outside"));
  }
  EXPECT_EQ(matrix_from("A\nA -1000000").score('A', 'A'), -max_scoring_value);
}

}  // namespace
}  // namespace yoke::align::io_support
