// Runs `yoke align` on small inputs whose right results are known by construction, or from the program that each names.

#include "shell.hpp"

namespace yoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class AlignCases : public ::testing::Test, public Shell {
 protected:
  AlignCases() { output_of("ln -s '" YOKE_SOURCE_DIR "'/cli/tests/align_cases/* ."); }

  /// Returns each row of the given columns, with spaces between its fields.
  std::vector<std::string> rows(std::string_view arguments, std::string_view columns) const {
    return split(output_of(fmt::format(R"(yoke align {} --columns {} | tail -n +2 | tr '\t' ' ')", arguments, columns)),
                 '\n');
  }
  /// Returns the flag, the position and the MAPQ of each SAM record.
  std::vector<std::string> placements(std::string_view arguments) const {
    return split(
        output_of(fmt::format(R"(yoke align {} --format sam | grep -v ^@ | cut -f 2,4,5 | tr '\t' ' ')", arguments)),
        '\n');
  }
  std::string notes(std::string_view arguments) const { return run(fmt::format("yoke align {}", arguments)).errors; }
};

TEST_F(AlignCases, AForeignReadIsUnmappedAsInMinimap2) {
  for (const char* flags :
       {"", "--top 1", "--mode infix", "--mode global", "--preset edit --mode infix", "--gap-open 3"}) {
    EXPECT_THAT(placements(fmt::format("foreign_read.fa foreign_ref.fa {}", flags)), ElementsAre("4 0 0")) << flags;
    EXPECT_EQ(output_of(fmt::format("yoke align foreign_read.fa foreign_ref.fa --format paf {}", flags)), "") << flags;
  }
  EXPECT_EQ(split(output_of("yoke align foreign_read.fa foreign_ref.fa --format paf --evalue 1000"), '\n').size(), 1);
}

TEST_F(AlignCases, AReadIsFoundOnEitherStrand) {
  EXPECT_THAT(rows("rc_read.fa nrun_t.fa --top 1", "strand,cigar,target_begin,target_end"),
              ElementsAre("- 100= 20 120"));
  for (const char* flags : {"", "--mode infix", "--preset edit --mode infix", "--gap-open 3"}) {
    EXPECT_THAT(placements(fmt::format("rc_read.fa nrun_t.fa {}", flags)), ElementsAre("16 21 60")) << flags;
  }
  for (const char* flags : {"--pairs", "--strand forward", "--preset water"}) {
    EXPECT_THAT(rows(fmt::format("rc_read.fa nrun_t.fa {}", flags), "strand"), ElementsAre("+")) << flags;
  }
}

TEST_F(AlignCases, AReadWithTwoEqualPlacesHasMappingQualityZero) {
  EXPECT_THAT(placements("repeat_q.fa repeat_t.fa"), ElementsAre("0 31 0"));
  EXPECT_THAT(placements("tie_q.fa tie_t.fa --top 1"), ElementsAre(::testing::MatchesRegex("0 [0-9]+ 0")));
}

TEST_F(AlignCases, ADegeneratePrimerMatchesItsSite) {
  for (const char* flags : {"", "--matrix NUC.4.4"}) {
    EXPECT_THAT(
        rows(fmt::format("iupac_primer.fa iupac_targets.fa --mode infix --top 2 {}", flags), "target,mismatches"),
        ElementsAre("true_site 0", "decoy 3"));
  }
  EXPECT_THAT(rows("iupac_primer.fa iupac_targets.fa --mode infix --top 1", "cigar,identity"),
              ElementsAre("23= 100.000"));
}

TEST_F(AlignCases, ARunOfNEarnsNothingAndLeavesIdentityAlone) {
  // The record has 110 known bases.
  for (const char* targets : {"nrun_q.fa", "nrun_t.fa"}) {
    EXPECT_THAT(rows(fmt::format("nrun_q.fa {} --mode global", targets), "score,identity,matches,mismatches"),
                ElementsAre("220 100.000 110 0"));
  }
}

TEST_F(AlignCases, ARunOfNIsNoPrimerSite) {
  folder.write("scaffold.fa", ">s\nCCCCCCCCCG" + std::string(60, 'N') + "CCCCCCCCCC\n");
  EXPECT_THAT(rows("iupac_primer.fa scaffold.fa --mode infix --hits all --min-identity 90", "cigar"), ElementsAre());
  EXPECT_THAT(rows("<(echo ACGTACGTTT) <(echo ACGTNNNNTT) --preset edit", "score,mismatches,identity"),
              ElementsAre("-4 4 60.000"));
}

TEST_F(AlignCases, EveryReadGetsARecord) {
  folder.write("empty.fa", "");
  EXPECT_THAT(placements("rc_read.fa empty.fa"), ElementsAre("4 0 0"));
  EXPECT_THAT(placements("rc_read.fa"), ElementsAre("4 0 0"));
  EXPECT_THAT(placements("<(cat nrun_t.fa rc_read.fa)"), ElementsAre("16 1 60", "16 21 60"));
}

TEST_F(AlignCases, PrimersWithManyCodesOrInosineAreNucleotides) {
  for (const char* primer : {"umi_adapter.fa", "inosine.fa"}) {
    EXPECT_THAT(notes(fmt::format("{} t.fa", primer)), HasSubstr("local nucleotide alignment"));
  }
  EXPECT_THAT(rows("inosine.fa t.fa", "cigar,identity"), ElementsAre("25= 100.000"));
}

TEST_F(AlignCases, BasesAreNotReadAsAminoAcids) {
  expect_failure("yoke align t.fa p.fa", 1, "set the option translate to query");
  expect_failure("yoke align p.fa t.fa --matrix BLOSUM62", 1, "set the option translate to target");
  expect_failure("yoke align t.fa t.fa --translate query", 1, "set the option translate to both");
  expect_failure("yoke align p.fa p.fa --translate query", 1, "which is no base");
  expect_failure("yoke align t.fa p.fa --translate query --format sam", 2, "cannot hold a translated alignment");
  expect_failure("yoke align t.fa p.fa --translate query --genetic-code 7", 2, "there is no genetic code 7");
}

TEST_F(AlignCases, LowComplexityIsNotSignificantAsInBlastp) {
  for (const char* flags : {"", "--score-only"}) {
    EXPECT_GT(std::stod(rows(fmt::format("lowc_q.faa lowc_t.faa {}", flags), "e_value").at(0)), 0.01);
  }
}

TEST_F(AlignCases, EveryCopyOfARepeatIsFoundAsByBlastn) {
  EXPECT_THAT(rows("repeat_q.fa repeat_t.fa --hits all", "strand,target_begin,target_end"),
              ::testing::UnorderedElementsAre("+ 30 70", "- 100 140", "+ 170 210"));
  EXPECT_THAT(rows("repeat_t.fa repeat_q.fa --hits all", "strand,query_begin,query_end"),
              ::testing::UnorderedElementsAre("+ 30 70", "- 100 140", "+ 170 210"));
  EXPECT_EQ(rows("repeat_q.fa repeat_t.fa --hits 2", "score").size(), 2);
}

TEST_F(AlignCases, AHitCrossesTheOriginOfACircle) {
  EXPECT_THAT(rows("circ_q.fa circ_t.fa --circular --hits all", "cigar,target_begin,target_end,target_length"),
              ElementsAre("60= 90 150 120"));
  EXPECT_THAT(output_of("yoke align circ_q.fa circ_t.fa --circular --format sam"), HasSubstr("LN:120\tTP:circular"));
}

TEST_F(AlignCases, TiesAreKeptOnRequest) {
  EXPECT_THAT(rows("tie_q.fa tie_t.fa --top 1 --ties", "target"), ElementsAre("species_A", "species_B"));
}

TEST_F(AlignCases, NeedleGivesTheScoresAndIdentitiesOfEmboss) {
  EXPECT_THAT(rows("needle_a.faa needle_b.faa --preset needle", "score,matches,length,target_row"),
              ElementsAre("68.0 15 24 -KWVTF---LLLFSSAYSRG----"));
  EXPECT_THAT(rows("needle_a.faa needle_b.faa --mode semiglobal --gap-open 10 --gap-extend 0.5", "score"),
              ElementsAre("68.0"));
  EXPECT_THAT(rows("unrelated_a.faa unrelated_b.faa --preset needle", "matches,length,identity"),
              ElementsAre("1 37 2.703"));
}

TEST_F(AlignCases, NotesExplainWhatIsMissingOrAmbiguous) {
  EXPECT_THAT(notes("a.fa t.fa --gap-open 5 --gap-extend 2 --top 1"), HasSubstr("what blastn calls 5/2 is 7/2 here"));
  EXPECT_THAT(notes("a.fa t.fa --mode global --top 1"), HasSubstr("no E-values outside local mode"));
  EXPECT_THAT(notes("t.fa dup.fa --top 1"), HasSubstr("several records named 'Homo'"));
  EXPECT_THAT(rows("t.fa dup.fa --top 1", "target_header"), ElementsAre("Homo sapiens"));
}

TEST_F(AlignCases, AQuoteInANameIsEscapedAsInCsv) {
  EXPECT_THAT(rows("quotes.fa t.fa", "query"), ElementsAre(R"("""clone")", R"("""clone")", "=SUM(A1)", "NA", "001"));
}

TEST_F(AlignCases, OneFileGivesEachPairOnce) {
  folder.write("three.fa", ">a\nACGTAC\n>b\nACGTAA\n>c\nTCGTAA\n");
  EXPECT_THAT(rows("- --preset edit < three.fa", "query,target,score"), ElementsAre("a b -1", "a c -2", "b c -1"));
  EXPECT_THAT(rows("three.fa --preset edit --top 1", "query,target"), ElementsAre("a b", "b a", "c b"));
}

TEST_F(AlignCases, ContradictoryOptionsAreUsageErrors) {
  expect_failure("yoke align a.fa t.fa --columns query,idenity", 2, "there is no column 'idenity'");
  expect_failure("yoke align a.fa t.fa --columns identity --score-only", 2, "needs the alignment");
  expect_failure("yoke align a.fa t.fa --columns query --format sam", 2, "only the formats tsv and blast6");
  expect_failure("yoke align a.fa t.fa --hits all --mode global", 2, "need local or infix mode");
  expect_failure("yoke align a.fa t.fa --min-identity 101", 2, "from 0 to 100");
  expect_failure("yoke align a.fa t.fa --gap-extend 0.00001", 2, "at most three decimals");
  expect_failure("yoke align a.fa --pairs", 2, "need a file of targets");
}

}  // namespace
}  // namespace yoke::testing
