// Tests the SAM and BAM writers by reading their output back with samtools.

#include <fmt/format.h>

#include "io_support.hpp"

namespace yoke::align::io_support {
namespace {

class SamAndBam : public ::testing::TestWithParam<Format> {
 protected:
  void SetUp() override { YOKE_NEED_PROGRAM("samtools"); }

  Hit hit(std::size_t query_index, std::size_t target_index, Alignment alignment) const {
    return {queries.at(query_index), targets.at(target_index), query_index, target_index, std::move(alignment)};
  }

  void write(const std::vector<Hit>& hits) const {
    std::ofstream(path) << text_of(options_for(GetParam(), targets), hits);
  }

  /// Runs samtools and returns its output. In `arguments`, `{0}` stands for the written file.
  std::string samtools(const std::string& arguments) const {
    return output_of("samtools " + fmt::format(fmt::runtime(arguments), path));
  }

  std::vector<std::shared_ptr<const Sequence>> queries = {shared_sequence("r1", "ggACuN", "ABCDEF"),
                                                          shared_sequence("r2", "TTT"), shared_sequence("r3", "")};
  std::vector<std::shared_ptr<const Sequence>> targets = {
      shared_sequence("one", "CACTNAAA"), shared_sequence("none", ""), shared_sequence("two", "TAGGTC")};
  const Alignment forward{.score = 3,
                          .query_begin = 2,
                          .query_end = 6,
                          .target_begin = 1,
                          .target_end = 5,
                          .cigar = {{Edit::match, 3}, {Edit::mismatch, 1}}};
  const Alignment reverse{.score = 5,
                          .strand = Strand::reverse,
                          .query_begin = 1,
                          .query_end = 5,
                          .target_begin = 1,
                          .target_end = 6,
                          .cigar = {{Edit::match, 2}, {Edit::deletion, 1}, {Edit::match, 2}}};
  const yoke::testing::ScratchFolder folder;
  const std::string path = folder / "hits";
};

TEST_P(SamAndBam, RecordsFollowTheSpecification) {
  const Alignment all_inserted{.score = -11, .query_end = 3, .cigar = {{Edit::insertion, 3}}};
  const Alignment all_deleted{.score = -17, .target_end = 6, .cigar = {{Edit::deletion, 6}}};
  write({hit(0, 0, forward), hit(0, 1, {}), hit(0, 2, reverse), hit(1, 0, {}), hit(1, 1, all_inserted),
         hit(2, 2, all_deleted)});
  EXPECT_EQ(samtools("view -h --no-PG {0}"),
            "@HD\tVN:1.6\tSO:unsorted\n@SQ\tSN:one\tLN:8\n@SQ\tSN:two\tLN:6\n@PG\tID:yoke\tPN:yoke\n"
            "r1\t256\tone\t2\t255\t2S3=1X\t*\t0\t0\tGGACTN\tABCDEF\tAS:i:3\tNM:i:1\n"
            "r1\t16\ttwo\t2\t255\t1S2=1D2=1S\t*\t0\t0\tNAGTCC\tFEDCBA\tAS:i:5\tNM:i:1\n"
            "r2\t4\t*\t0\t0\t*\t*\t0\t0\tTTT\t*\n"
            "r3\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*\n");
}

TEST_P(SamAndBam, SamtoolsAcceptsItWithoutWarnings) {
  write({hit(0, 0, forward), hit(0, 2, reverse), hit(1, 0, {})});
  const std::string reference = folder.write("targets.fa", ">one\nCACTNAAA\n>two\nTAGGTC\n");
  EXPECT_EQ(samtools("quickcheck {0}"), "");
  EXPECT_EQ(samtools("sort -o {0}.sorted.bam {0}"), "");
  EXPECT_EQ(samtools("calmd {0} " + reference + " > {0}.md"), "");  // It warns if it computes a different NM.
  EXPECT_THAT(samtools("flagstat {0}"),
              ::testing::StartsWith("3 + 0 in total (QC-passed reads + QC-failed reads)\n2 + 0 primary\n"));
  EXPECT_THAT(samtools("fastq {0} 2> {0}.log"), ::testing::StartsWith("@r1\nGGACTN\n+\nABCDEF\n@r2\nTTT\n"));
}

TEST_P(SamAndBam, ClipsSwapEndsOnTheReverseStrand) {
  const Hit found = blastn_reverse_hit();
  targets = {found.target};
  write({found});
  // blastn -outfmt 17 gives flag 16, position 11 and 5H45M2D26M.
  EXPECT_EQ(samtools("view {0} | cut -f 2,4,6"), "16\t11\t5S25=1X19=2D23=1X2=\n");
}

TEST_P(SamAndBam, EachQueryIndexHasOnePrimaryItsFirstBest) {
  queries[1] = queries[0];
  write({hit(0, 0, forward), hit(0, 2, reverse), hit(0, 2, reverse), hit(1, 0, forward)});
  EXPECT_EQ(samtools("view {0} | cut -f 2"), "256\n16\n272\n0\n");
}

TEST_P(SamAndBam, ProteinsHaveNoSeq) {
  WriterOptions options = options_for(GetParam(), targets);
  options.scoring = default_scoring(Alphabet::protein);
  std::ofstream(path) << text_of(options, {hit(0, 0, forward)});
  EXPECT_EQ(samtools("view {0} | cut -f 6,10,11"), "2S3=1X\t*\t*\n");
}

TEST_P(SamAndBam, ATargetsNameMayRepeatOnlyWithItsLetters) {
  targets.push_back(shared_sequence("one", "CACTNAAA"));
  write({hit(0, 3, forward)});
  EXPECT_EQ(samtools("view -H {0} | grep -c @SQ"), "2\n");
  EXPECT_EQ(samtools("view {0} | cut -f 3"), "one\n");

  targets.push_back(shared_sequence("two", "TAGGTA"));
  EXPECT_THAT([&] { write({}); }, throws_saying<BadInput>("targets 3 and 5", "'two'"));
}

TEST_P(SamAndBam, ForbiddenNamesAreRefused) {
  queries[1] = shared_sequence(std::string(254, 'n'), "A");
  targets[2] = shared_sequence("sp|P1|a=b*c@d", "A");
  write({hit(1, 0, {})});
  EXPECT_EQ(samtools("view {0} | cut -f 1"), queries[1]->name + '\n');

  for (const std::string& name : std::vector<std::string>{"a@b", "caf\xC3\xA9", "", std::string(255, 'n')}) {
    queries[1] = shared_sequence(name, "A");
    EXPECT_THAT([&] { write({hit(1, 0, {})}); }, throws_saying<BadInput>("query 2", "rename")) << name;
  }
  for (const std::string name : {"*a", "=a", "a,b", "a(b)"}) {
    targets[2] = shared_sequence(name, "A");
    EXPECT_THAT([&] { write({}); }, throws_saying<BadInput>("target 3", name, "rename"));
  }
}

TEST_P(SamAndBam, ACigarMayPass65535Runs) {
  constexpr std::uint32_t length = 70'000;
  Alignment alignment{.query_end = length, .target_end = length};
  for (std::uint32_t i = 0; i < length; ++i) alignment.cigar.push_back({i % 2 == 0 ? Edit::match : Edit::mismatch, 1});
  queries = targets = {shared_sequence("long", std::string(length, 'A'))};
  write({hit(0, 0, alignment)});
  EXPECT_TRUE(samtools("view {0} | cut -f 6") == to_string(alignment.cigar) + '\n');
}

TEST_P(SamAndBam, ARunPast28BitsIsSplit) {
  // The writer needs a target's letters only where they are ambiguous, so a short one can stand in.
  Alignment alignment{
      .query_end = 3, .target_end = 300'000'003, .cigar = {{Edit::match, 3}, {Edit::deletion, 300'000'000}}};
  Hit long_gap = hit(1, 0, alignment);
  long_gap.query = shared_sequence("r", "CAC");
  long_gap.target = shared_sequence("one", "CAC");
  write({long_gap});
  EXPECT_EQ(samtools("view {0} | cut -f 6,13"), "3=268435455D31564545D\tNM:i:300000000\n");
}

TEST_P(SamAndBam, HeldHitsDoNotKeepTheirTargets) {
  const auto writer = make_writer(options_for(GetParam(), targets), [](std::string_view /*bytes*/) {});
  writer->write(hit(0, 0, forward));
  EXPECT_EQ(targets[0].use_count(), 1);
}

INSTANTIATE_TEST_SUITE_P(Formats, SamAndBam, ::testing::Values(Format::sam, Format::bam),
                         [](const auto& format) { return format.param == Format::sam ? "sam" : "bam"; });

TEST(Bam, AnUnfinishedFileFailsQuickcheck) {
  YOKE_NEED_PROGRAM("samtools");
  const yoke::testing::ScratchFolder folder;
  std::string written;
  Hit hit = blastn_reverse_hit();
  auto writer = make_writer(options_for(Format::bam, {hit.target}), [&](std::string_view bytes) { written += bytes; });
  for (; hit.query_index < 50'000; ++hit.query_index) writer->write(hit);
  writer.reset();
  EXPECT_THAT(output_of("! samtools quickcheck " + folder.write("hits", written)),
              ::testing::HasSubstr("missing EOF block"));
}

TEST(Bam, RefusesALongCigarOverALongSpan) {
  Hit hit = blastn_reverse_hit();
  hit.alignment.cigar.resize(70'000, {Edit::deletion, 4000});
  hit.alignment.target_end = 280'000'000;
  EXPECT_THAT([&] { text_of(options_for(Format::bam, {hit.target}), {hit}); },
              throws_saying<BadInput>("'q'", "write SAM"));
}

}  // namespace
}  // namespace yoke::align::io_support
