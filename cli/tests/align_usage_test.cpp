// Tests the options, output formats and error messages of `yoke align`.

#include <cstring>

#include "shell.hpp"

namespace yoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class AlignCommand : public ::testing::Test, public Shell {
 protected:
  AlignCommand() {
    folder.write("dna.fa", ">d\nGATTACAGATTACACCGGTTAACC\n");
    folder.write("two.fa", ">x\nTTGATTACAGG\n>y\nGGTTAACCGGTGTAATC\n");
    folder.write("protein.fa", ">p\nMKWVTFISLLFLFSSAYS\n");
  }
};

TEST_F(AlignCommand, PrintsTheDocumentedColumns) {
  EXPECT_EQ(output_of("yoke align dna.fa two.fa --strand both"),
            "query\ttarget\tscore\tstrand\tquery_begin\tquery_end\ttarget_begin\ttarget_end\tcigar\n"
            "d\tx\t16\t+\t0\t8\t2\t10\t8=\n"
            "d\ty\t34\t-\t7\t24\t0\t17\t17=\n");
}

TEST_F(AlignCommand, DefaultsSuitTheAlphabetAndAreReported) {
  EXPECT_THAT(run("yoke align dna.fa two.fa").errors,
              HasSubstr("local nucleotide alignment, scores +2/-3, gap open 7, gap extend 2"));
  EXPECT_THAT(run("yoke align protein.fa protein.fa").errors, HasSubstr("scores BLOSUM62, gap open 12, gap extend 1"));
  EXPECT_THAT(run("yoke align protein.fa protein.fa --matrix pam30 --mode GLOBAL").errors,
              HasSubstr("global protein alignment, scores PAM30, gap open 10"));
  EXPECT_THAT(run("yoke align dna.fa dna.fa --match +010 --gap-open 1").errors,
              HasSubstr("scores +10/-3, gap open 1, gap extend 1"));
  EXPECT_EQ(run("yoke align dna.fa two.fa --quiet").errors, "");
}

TEST_F(AlignCommand, NucleotidesAgainstProteinsAreAnErrorUnlessTheyMayBeAPeptide) {
  expect_failure("yoke align dna.fa protein.fa", 1, "dna.fa looks like nucleotides, but would be aligned as proteins");
  EXPECT_THAT(run("yoke align dna.fa protein.fa --alphabet protein").errors, HasSubstr("BLOSUM62"));
  EXPECT_THAT(run(R"(printf '>p\nGATTACA' | yoke align - protein.fa)").errors, HasSubstr("BLOSUM62"));
}

TEST_F(AlignCommand, EitherInputMayBeAPipeAndGzip) {
  const std::string expected = output_of("yoke align dna.fa two.fa");
  EXPECT_EQ(output_of("gzip < dna.fa | yoke align - two.fa"), expected);
  EXPECT_EQ(output_of("yoke align <(cat dna.fa) - < two.fa"), expected);
}

TEST_F(AlignCommand, ASearchAddsSignificanceWhereItIsPublished) {
  // With lambda 0.625 and K 0.41, 34 is 31.9 bits; and 0.41 * 19 * 18 * exp(-0.625 * 34) is 8e-08. Each of the
  // three sequences has lost an edge of 5 letters.
  EXPECT_THAT(output_of("yoke align dna.fa two.fa --strand both --top 1"),
              ::testing::ContainsRegex("\te_value\nd\ty\t34\t-\t7\t24\t0\t17\t17=\t31.9\t8\\...e-08\n$"));
  EXPECT_EQ(parse_table(output_of("yoke align dna.fa two.fa --top 1 --match 7")).at(0).count("e_value"), 0);
  EXPECT_EQ(parse_table(output_of("yoke align dna.fa two.fa --significance")).at(1).count("e_value"), 1);
}

TEST_F(AlignCommand, SamtoolsReadsItsSamAndBam) {
  YOKE_NEED_PROGRAM("samtools");
  EXPECT_EQ(output_of("yoke align two.fa two.fa --pairs -o x.bam && samtools quickcheck x.bam && samtools view x.bam | "
                      "cut -f 1-4,6"),
            "x\t0\tx\t1\t11=\ny\t0\ty\t1\t17=\n");
  EXPECT_EQ(output_of("yoke align dna.fa two.fa --evalue 1 --format sam | samtools view | cut -f 2,3,6"),
            "256\tx\t8=16S\n16\ty\t17=7S\n");
}

TEST_F(AlignCommand, WritesTheScoreMatrixAsNpy) {
  output_of(R"(yoke align <(printf '>q\nA') <(printf '>t\nCA') --mode global --score-matrix m.npy)");
  const std::string npy = read_file(folder / "m.npy");
  ASSERT_EQ(npy.size(), 128 + 6 * sizeof(std::int32_t));
  EXPECT_EQ(npy.substr(0, 10), std::string("\x93NUMPY\1\0\x76\0", 10));
  EXPECT_EQ(npy.substr(10, 118),
            fmt::format("{:117}\n", "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }"));
  std::array<std::int32_t, 6> cells{};
  std::memcpy(cells.data(), &npy[128], sizeof cells);
  EXPECT_THAT(cells, ElementsAre(0, -7, -9, -7, -3, -5));
  expect_failure("yoke align dna.fa two.fa --score-matrix m.npy", 1, "two.fa holds several sequences");
}

TEST_F(AlignCommand, WrongUsageExitsWithTwo) {
  for (const auto& [flags, message] :
       std::map<std::string, std::string>{{"--top 0", "'0' is not a whole number from 1"},
                                          {"--top 1 --pairs", "excludes"},
                                          {"--match 1,5", "'1,5' is not a number"},
                                          {"--match 1 --matrix PAM30", "excludes"},
                                          {"--mode glocal", "'glocal' is not one of local, global, semiglobal, infix"},
                                          {"--gap-open 1 --gap-extend 2", "extend must not exceed open"},
                                          {"--gap-open -5", "positive numbers"},
                                          {"--alphabet protein --strand both", "no other strand"},
                                          {"--score-only --format sam", "only the format tsv"},
                                          {"--significance --mode global", "need local mode"},
                                          {"--threads 0", "'0' is not a whole number"},
                                          {"--memory 2X", "'2X' is not a size"},
                                          {"--device tpu", "there is no device \"tpu\""},
                                          {"-o ./dna.fa", "would replace another file of this run"},
                                          {"--trace -", "one output only"},
                                          {"-o out.tsv.gz", "pipe its output through gzip"},
                                          {"--match +-3", "not a number"},
                                          {"--colour red", "'--colour' is not expected"}}) {
    expect_failure("yoke align dna.fa two.fa " + flags, 2, message);
  }
  expect_failure("yoke align", 2, "QUERIES is required");
  expect_failure("yoke align - /dev/stdin", 2, "not both");
  expect_failure("yoke aling", 2, "'aling' is not expected");
}

TEST_F(AlignCommand, BadInputExitsWithOneAndNamesItsLocation) {
  expect_failure("yoke align dna.fa absent.fa", 1, "absent.fa");
  expect_failure("yoke align dna.fa two.fa --matrix BLOSUM63", 1, "BLOSUM63 is neither a file nor built in");
  expect_failure("yoke align dna.fa two.fa --pairs", 1, "dna.fa ends after 1 record");
  expect_failure("gzip < two.fa | head -c -6 > cut.gz; yoke align dna.fa cut.gz", 1,
                 "cut.gz: the gzip data is truncated");
  expect_failure(R"(printf '@r\nACGT\n+\nII' > cut.fq; yoke align cut.fq dna.fa)", 1, "cut.fq, line 4");
  expect_failure("yoke align dna.fa two.fa --memory 1K", 1,
                 "query d (24 letters) with target x (11 letters): align.trace_pairs: needs");
  expect_failure("yoke align dna.fa two.fa --top 1 --memory 1K", 1, "query d (24 letters) with target y (17 letters)");
}

}  // namespace
}  // namespace yoke::testing
