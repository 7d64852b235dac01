// Tests the text output formats, and the buffering of all formats.

#include "io_support.hpp"

namespace yoke::align::io_support {
namespace {

using ::testing::EndsWith;

Hit empty_hit() { return {.query = shared_sequence("q", "AA"), .target = shared_sequence("t", "CCC")}; }

Hit protein_hit() {
  return {.query = shared_sequence("q", "PMKwIDG"),
          .target = shared_sequence("t", "MRWEW"),
          .alignment = {
              .score = -7,
              .query_begin = 1,
              .query_end = 7,
              .target_end = 5,
              .cigar = {
                  {Edit::match, 1}, {Edit::mismatch, 1}, {Edit::match, 1}, {Edit::insertion, 1}, {Edit::mismatch, 2}}}};
}

TEST(CigarText, IsSams) {
  EXPECT_EQ(to_string(Cigar{{Edit::match, 4}, {Edit::insertion, 1}, {Edit::deletion, 1'000'000'000}}),
            "4=1I1000000000D");
  EXPECT_EQ(to_string(Cigar{}), "*");
}

TEST(Tsv, HasAHeaderEvenWithoutHits) {
  const std::string header = "query\ttarget\tscore\tstrand\tquery_begin\tquery_end\ttarget_begin\ttarget_end\tcigar\n";
  EXPECT_EQ(text_of(options_for(Format::tsv), {}), header);
  EXPECT_EQ(text_of(options_for(Format::tsv), {blastn_reverse_hit(), empty_hit()}),
            header + "q\tt\t123\t-\t0\t71\t10\t83\t25=1X19=2D23=1X2=\nq\tt\t0\t+\t0\t0\t0\t0\t*\n");
}

TEST(Tsv, OptionsChooseTheColumns) {
  WriterOptions options = options_for(Format::tsv);
  options.with_significance = true;
  EXPECT_THAT(text_of(options, {protein_hit()}),
              EndsWith("cigar\tbit_score\te_value\nq\tt\t-7\t+\t1\t7\t0\t5\t1=1X1=1I2X\tnan\tnan\n"));
  options.score_only = true;
  EXPECT_EQ(text_of(options, {blastn_reverse_hit()}),
            "query\ttarget\tscore\tbit_score\te_value\nq\tt\t123\t112.2\t1.8e-30\n");
}

TEST(Tsv, RowsSurviveManyFlushes) {
  WriterOptions options = options_for(Format::tsv);
  options.score_only = true;
  std::vector<Hit> hits(30'000, empty_hit());
  std::string expected = "query\ttarget\tscore\n";
  std::int32_t score = 0;
  for (Hit& hit : hits) {
    hit.alignment.score = ++score;
    expected += "q\tt\t" + std::to_string(score) + '\n';
  }
  EXPECT_TRUE(text_of(options, hits) == expected);
}

TEST(Blast6, EqualsBlastnOnTheReverseStrand) {
  // blastn rounds the last two to 1.80e-30 and 112.
  EXPECT_EQ(text_of(options_for(Format::blast6), {blastn_reverse_hit()}),
            "q\tt\t94.521\t73\t2\t1\t1\t71\t83\t11\t1.8e-30\t112.2\n");
}

TEST(Blast6, LeavesOutEmptyAlignmentsAndMarksMissingStatistics) {
  EXPECT_EQ(
      text_of({.format = Format::blast6, .scoring = default_scoring(Alphabet::protein)}, {empty_hit(), protein_hit()}),
      "q\tt\t33.333\t6\t3\t1\t2\t7\t1\t5\tnan\tnan\n");
}

TEST(Paf, HasTwelveColumnsAndThreeTags) {
  EXPECT_EQ(text_of(options_for(Format::paf), {empty_hit(), blastn_reverse_hit()}),
            "q\t76\t0\t71\t-\tt\t90\t10\t83\t69\t73\t255\tAS:i:123\tNM:i:4\tcg:Z:25=1X19=2D23=1X2=\n");
}

TEST(Pretty, CountsDownAReversedQuery) {
  EXPECT_EQ(text_of(options_for(Format::pretty), {blastn_reverse_hit()}), R"(Query:  q (length 76)
Target: t (length 90)
Score 123 (112.2 bits, E-value 1.8e-30), strand -, identities 69/73 (94.5%), gaps 2/73 (2.7%), query coverage 93.4%

Query  71 TTTCCCTAACAGAGTTTTTCGAACTAGTGTTGTCGAGCGACGGAA--AGATCAGTTAAAT 14
          ||||||||||||||||||||||||| |||||||||||||||||||  |||||||||||||
Target 11 TTTCCCTAACAGAGTTTTTCGAACTCGTGTTGTCGAGCGACGGAATTAGATCAGTTAAAT 70

Query  13 GGCAGAAAACGGG 1
          |||||||||| ||
Target 71 GGCAGAAAACTGG 83

)");
}

TEST(Pretty, MarksPositiveScores) {
  EXPECT_THAT(text_of({.format = Format::pretty, .scoring = default_scoring(Alphabet::protein)}, {protein_hit()}),
              EndsWith("Query  2 MKwIDG 7\n         |+| + \nTarget 1 MRW-EW 5\n\n"));
}

TEST(Pretty, ShowsAlignmentsWithoutPairs) {
  Hit hit = empty_hit();
  EXPECT_THAT(text_of(options_for(Format::pretty), {hit}), EndsWith("Score 0, empty alignment\n\n"));
  hit.alignment = {.score = -11, .target_end = 3, .cigar = {{Edit::deletion, 3}}};
  EXPECT_THAT(text_of(options_for(Format::pretty), {hit}),
              EndsWith("Query  0 --- 0\n            \nTarget 1 CCC 3\n\n"));
}

TEST(EveryFormat, BuffersLittleAndPassesOnTheSinksError) {
  const Hit hit = blastn_reverse_hit();
  for (const Format format : {Format::tsv, Format::blast6, Format::sam, Format::bam, Format::paf, Format::pretty}) {
    const auto write_many = [&] {
      const auto writer =
          make_writer(options_for(format, {hit.target}), [](std::string_view) { throw IoError("full"); });
      for (Hit next = hit; next.query_index < 5000; ++next.query_index) writer->write(next);
    };
    EXPECT_THAT(write_many, throws_saying<IoError>("full")) << static_cast<int>(format);
  }
}

TEST(EveryFormat, ForATerminalShowsEachHitAtOnce) {
  WriterOptions options = options_for(Format::paf);
  options.unbuffered = true;
  std::string shown;
  make_writer(options, [&](std::string_view bytes) { shown += bytes; })->write(blastn_reverse_hit());
  EXPECT_EQ(shown, text_of(options, {blastn_reverse_hit()}));
}

}  // namespace
}  // namespace yoke::align::io_support
