// Tests the rules of docs/align.md on cases small enough to work out on paper, and then the jobs of an `Aligner`.

#include <gmock/gmock.h>

#include <thread>

#include "tests/job_support.hpp"

namespace yoke::align {
namespace {

using test_support::alignment_device;
using test_support::dna_family;
using test_support::dna_scoring;
using test_support::HitRow;
using test_support::rows_of;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::PrintToString;
using ::testing::ThrowsMessage;

/// Returns the alignment of one pair as text, scored with +2/-3 and gap costs 5/2.
std::string aligned(std::string_view query, std::string_view target, Mode mode = Mode::local,
                    bool both_strands = false) {
  return PrintToString(
      Aligner(alignment_device(), {dna_scoring(2, -3, 5, 2), mode, both_strands}).align(query, target));
}

TEST(AlignmentRules, EachModeFreesItsOwnEnds) {
  EXPECT_EQ(aligned("TTACGTAC", "ACGTACGGG", Mode::local), "12+ query 2-8 target 0-6 6=");
  EXPECT_EQ(aligned("TTACGTAC", "ACGTACGGG", Mode::semiglobal), "12+ query 2-8 target 0-6 6=");
  EXPECT_EQ(aligned("TTACGTAC", "ACGTACGGG", Mode::infix), "5+ query 0-8 target 0-6 2I6=");
  EXPECT_EQ(aligned("TTACGTAC", "ACGTACGGG", Mode::global), "-4+ query 0-8 target 0-9 2I6=3D");
}

TEST(AlignmentRules, OfEqualAlignmentsTheOneThatEndsFirstInTheTargetWins) {
  EXPECT_EQ(aligned("ACG", "TACGTTACG"), "6+ query 0-3 target 1-4 3=");
  EXPECT_EQ(aligned("ACGTTACG", "ACG"), "6+ query 0-3 target 0-3 3=");
  EXPECT_EQ(aligned("AAACCC", "CCCAAA"), "6+ query 3-6 target 0-3 3=");
}

TEST(AlignmentRules, GapsInRepeatsLieLeftmost) {
  EXPECT_EQ(aligned("GGCACATT", "GGCACACATT", Mode::global), "9+ query 0-8 target 0-10 2=2D6=");
  EXPECT_EQ(aligned("GCTTTTGC", "GCTTTGC", Mode::global), "9+ query 0-8 target 0-7 2=1I5=");
}

TEST(AlignmentRules, CaseIsIgnoredUIsTAndNEarnsNothing) {
  EXPECT_EQ(aligned("acgu", "ACGT"), "8+ query 0-4 target 0-4 4=");
  EXPECT_EQ(aligned("ACNGT", "ACNGT", Mode::global), "8+ query 0-5 target 0-5 5=");
}

TEST(AlignmentRules, EmptySequencesAlign) {
  EXPECT_EQ(aligned("", "ACG", Mode::global), "-9+ query 0-0 target 0-3 3D");
  EXPECT_EQ(aligned("ACG", "", Mode::infix), "-9+ query 0-3 target 0-0 3I");
  for (const Mode mode : {Mode::local, Mode::semiglobal, Mode::infix}) {
    EXPECT_EQ(aligned("", "ACG", mode), "0+ query 0-0 target 0-0 *");
  }
}

TEST(AlignmentRules, TheReverseStrandKeepsTheQuerysOwnCoordinates) {
  // The query ends in the reverse complement of GGATTC.
  EXPECT_EQ(aligned("AAAAGAATCC", "CGGATTCA", Mode::local, true), "12- query 4-10 target 1-7 6=");
  EXPECT_EQ(aligned("GAATTC", "GAATTC", Mode::local, true), "12+ query 0-6 target 0-6 6=");
}

TEST(AlignmentRules, TheScoreMatrixHasARowAndAColumnForNoLetters) {
  const Aligner global(alignment_device(), {dna_scoring(1, -1, 2, 1), Mode::global});
  EXPECT_THAT(global.score_matrix("AC", "AGC").scores, ElementsAre(0, -2, -3, -4, -2, 1, -1, -2, -3, -1, 0, 0));
}

TEST(Aligner, EachCellOfALargeScoreMatrixIsTheScoreOfItsPrefixes) {
  const Aligner global(alignment_device(), {dna_scoring(2, -3, 5, 2), Mode::global});
  test_support::RandomResidues random(3, 4);
  const test_support::Residues ancestor = random.unrelated(2100);
  const std::string query = test_support::to_letters(ancestor);
  const std::string target = test_support::to_letters(random.relative(ancestor, 2200));
  const std::vector<std::int32_t> cells = global.score_matrix(query, target).scores;
  for (int sample = 0; sample < 20; ++sample) {
    const std::size_t row = random.below(query.size() + 1);
    const std::size_t column = random.below(target.size() + 1);
    EXPECT_EQ(cells.at(row * (target.size() + 1) + column),
              global.align(query.substr(0, row), target.substr(0, column)).score);
  }
}

TEST(Aligner, RefusesWhatCannotBeScored) {
  const Device device = alignment_device();
  EXPECT_THAT([&] { Aligner(device, {dna_scoring(2, -3, 1, 2)}); },
              ThrowsMessage<InvalidArgument>(HasSubstr("extend")));
  EXPECT_THAT(
      [&] {
        Aligner(device, {default_scoring(Alphabet::protein), Mode::local, true});
      },
      ThrowsMessage<InvalidArgument>(HasSubstr("strand")));
  EXPECT_THAT([&] { aligned("ACEG", "ACG"); },
              ThrowsMessage<BadInput>(AllOf(HasSubstr("\"E\""), HasSubstr("letter 3"))));
  const std::string long_run(2000, 'A');
  EXPECT_THAT([&] { Aligner(device, {dna_scoring(1'000'000, -1, 1, 1)}).align(long_run, long_run); },
              ThrowsMessage<InvalidArgument>(HasSubstr("could score 2000000000")));
}

TEST(Aligner, PairsComeInOrderAndAsTheyWouldAlone) {
  const std::vector<Sequence> queries = dna_family(1, 700, 200);
  const std::vector<Sequence> targets = dna_family(2, 700, 900);
  const Options options{dna_scoring(2, -3, 5, 2), Mode::local, true};
  const Aligner unlimited(alignment_device(), options);
  std::vector<HitRow> expected;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    expected.push_back({queries[i].name, targets[i].name, unlimited.align(queries[i].letters, targets[i].letters)});
  }
  for (const Aligner& aligner :
       {unlimited, Aligner(alignment_device({.threads = 3, .memory_bytes = 1 << 20}), options)}) {
    EXPECT_EQ(rows_of([&](const HitSink& sink) {
                aligner.align_pairs(*list_sequences(queries), *list_sequences(targets), sink);
              }),
              expected);
  }
}

TEST(Aligner, AFewShortQueriesAgainstALongTargetGetSeparateTasks) {
  std::string genome(1'000'000, 'C');
  genome.replace(700'000, 100, std::string(100, 'A'));
  std::vector<Sequence> reads{
      {"r0", std::string(100, 'A')}, {"r1", std::string(90, 'T')}, {"r2", std::string(80, 'G')}};
  const Aligner aligner(alignment_device(), {dna_scoring(2, -3, 5, 2), Mode::local, true});
  const Database database(aligner, *list_sequences({{"genome", genome}}));
  EXPECT_EQ(
      PrintToString(rows_of([&](const HitSink& sink) { database.align_all(*list_sequences(reads), sink); })),
      "{ r0 with genome: 200+ query 0-100 target 700000-700100 100=, "
      "r1 with genome: 180- query 0-90 target 700000-700090 90=, r2 with genome: 160- query 0-80 target 0-80 80= }");
}

TEST(Aligner, ABatchNeedsNoMoreMemoryThanItsLargestPair) {
  const Aligner aligner(alignment_device({.threads = 1, .memory_bytes = 1 << 20}), {dna_scoring(2, -3, 5, 2)});
  const Sequence tall{"tall", std::string(20'000, 'A')};
  const Sequence flat{"flat", std::string(500, 'A')};
  const auto rows = rows_of([&](const HitSink& sink) {
    aligner.align_pairs(*list_sequences({tall, flat}), *list_sequences({flat, tall}), sink);
  });
  EXPECT_EQ(
      PrintToString(rows),
      "{ tall with flat: 1000+ query 0-500 target 0-500 500=, flat with tall: 1000+ query 0-500 target 0-500 500= }");
}

TEST(Aligner, UnequalNumbersOfRecordsAreAnError) {
  const Aligner aligner(alignment_device(), {dna_scoring(2, -3, 5, 2)});
  EXPECT_THAT(
      [&] {
        aligner.align_pairs(*list_sequences(dna_family(1, 3, 9), "three.fa"),
                            *list_sequences(dna_family(1, 2, 9), "two.fa"), [](const Hit& /*hit*/) {});
      },
      ThrowsMessage<BadInput>(HasSubstr("two.fa ends after 2 records, but three.fa goes on")));
}

TEST(Aligner, ManyThreadsShareOne) {
  const Aligner aligner(alignment_device(), {dna_scoring(2, -3, 5, 2)});
  std::array<std::int32_t, 8> scores{};
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      threads.emplace_back(
          [&, i] { scores[i] = aligner.align(std::string(1000 * i, 'A'), std::string(9000, 'A')).score; });
    }
  }
  EXPECT_THAT(scores, ElementsAre(0, 2000, 4000, 6000, 8000, 10'000, 12'000, 14'000));
}

TEST(Aligner, AStopRequestCancelsTheJobAndItsTasks) {
  std::stop_source stop;
  const Device device = alignment_device();
  const Aligner aligner(device, {.scoring = dna_scoring(2, -3, 5, 2),
                                 .score_only = true,
                                 .on_progress = [&](const Progress& /*progress*/) { stop.request_stop(); },
                                 .stop = stop.get_token()});
  // This pair takes many minutes, so a task that kept running would block the device's destructor.
  const std::string endless(8'000'000, 'A');
  EXPECT_THROW(aligner.align(endless, endless), Cancelled);
}

TEST(Aligner, ProgressEndsWithAllCellsCounted) {
  Progress last;
  const Aligner aligner(alignment_device(), {.scoring = dna_scoring(2, -3, 5, 2),
                                             .on_progress = [&](const Progress& progress) { last = progress; }});
  aligner.align(std::string(300, 'A'), std::string(700, 'C'));
  EXPECT_EQ(last.cells, 300 * 700);
  EXPECT_EQ(last.fraction, 1.0);
}

}  // namespace
}  // namespace yoke::align
