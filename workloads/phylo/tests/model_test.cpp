// Tests model strings, gamma rates, PAML files, and the compression of an alignment into patterns.

#include "jobs/patterns.hpp"
#include "models/process.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using yoke::testing::throws;

TEST(Models, EquivalentStringsFormatAlike) {
  for (const auto& [given, formatted] : std::initializer_list<std::pair<const char*, const char*>>{
           {"jc", "JC"},
           {"hky{4}+g{0.5}+i{0.2}+fq", "HKY{4}+F{0.25,0.25,0.25,0.25}+I{0.2}+G4{0.5}"},
           {"SYM{2/4/6/8/1e+1/2}", "SYM{1,2,3,4,5}"},
           {"K80{ 2 }+FU{0.1, 0.2, 0.3, 0.4}+G12{3}", "K80{2}+F{0.1,0.2,0.3,0.4}+G12{3}"},
           {"LG+G4{0.7}", "LG+G4{0.7}"},
           {" q.PFAM+FU + G4m{0.7} ", "Q.pfam+G4{0.7}"},
           {"JTT-DCMUT+GA{2}+BU{1.5}", "JTTDCMut+G4a{2}+BU{1.5}"},
           {"K2P{4,2}+FO{0.1,0.2,0.3,0.4}", "K80{2}+F{0.1,0.2,0.3,0.4}"},
           {"K80{2/8}+IU{0.1}", "K80{4}+I{0.1}"},
           {"TPM2ef{2/6/4}", "TPM2{0.5,1.5}+F{0.25,0.25,0.25,0.25}"},
           {"TVMef{2/4/6/8/2}", "TVMe{1,2,3,4}"},
           {"DNA010203{2/4/6/2}+FE", "121310{1,2,3}+F{0.25,0.25,0.25,0.25}"},
           {"JC+R2{0.6,1,0.4,3.5}+ASC_LEWIS", "JC+ASC+R2{0.6,0.5,0.4,1.75}"},
           {"JC+R2{1/3.5}{3/2}", "JC+R2{0.6,0.5,0.4,1.75}"},
           {"JC+R2{1/3}", "JC+R2{0.5,0.5,0.5,1.5}"},
           {"JC+I{0.2}+R2{0.48,0.625,0.32,2.1875}", "JC+I{0.2}+R2{0.6,0.5,0.4,1.75}"},
           {"JC+ASC_STAM{123456789/2/3/4}", "JC+ASC_STAM{123456789/2/3/4}"},
           {"LG4M+G4m{0.5}+IU{0.1}", "MIX{LG4M1,LG4M2,LG4M3,LG4M4}+I{0.1}*G4{0.5}"}}) {
    EXPECT_EQ(format_model(parse_model(given)), formatted);
    EXPECT_EQ(format_model(parse_model(formatted)), formatted);
  }
}

TEST(Models, ErrorsNameTheMistake) {
  for (const auto& [given, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "neither a PAML file nor"},
           {"GTRR+G", "neither a PAML file nor"},
           {"GTR{1,2}", "GTR takes 5 values, not 2"},
           {"GTR{1,1,1,1,1,0}", "GT must be positive"},
           {"JC{1}", "JC takes 0 values"},
           {"HKY{4", "a } is missing"},
           {"HKY{}", "is no number"},
           {"HKY{4x}", "is no number"},
           {"HKY{nan}", "it must be from 0"},
           {"HKY{-1}", "it must be from 0"},
           {"HKY{4}G4", "a + must come before"},
           {"JC+", "is none of"},
           {"JC+H4", "+H4 is none of"},
           {"NQ.pfam", "reversible model"},
           {"JC+R2{0.5,1,0.5}", "R2 takes 4 values, not 3"},
           {"JC+R2{0.5,0.6,1.75,0.4}", "write each weight before its rate"},
           {"JC+R2{1/2}{1}", "weights takes 2 values, not 1"},
           {"JC+R2{0.5,0,0.5,0}", "above 0"},
           {"JC+G+R", "both +G and +R"},
           {"JC+I+ASC", "cannot go with +I"},
           {"JC+ASC_FELS", "takes 1 value"},
           {"JC+IU", "takes 1 value"},
           {"LG4X+R3", "needs 4 rate categories"},
           {"PROTGTR{1/2}", "takes 190 values"},
           {"JC+G0{1}", "1 to 256 categories"},
           {"JC+G99999999999{1}", "1 to 256 categories"},
           {"JC+G4{0}", "it must be from 0.001"},
           {"JC+I{1}", "to 0.999999"},
           {"JC+I+I", "+I twice"},
           {"F81+F{0.5,0.5,0.5,0.5}", "add up to 2"},
           {"LG+F{0.3,0.2,0.22,0.28}", "F takes 20 values, not 4"}}) {
    EXPECT_THAT([text = given] { parse_model(text); }, throws<InvalidArgument>(cause)) << given;
  }
}

TEST(Models, FreeParametersAreListed) {
  EXPECT_THAT([] { check_no_free_parameters(parse_model("HKY+FO+I+G6")); },
              throws<InvalidArgument>("HKY{1}", "+F{...}", "+I{", "+G6{", "--optimize all"));
  EXPECT_THAT([] { check_no_free_parameters(parse_model("LG4X")); }, throws<InvalidArgument>("+R4{"));
  EXPECT_THAT([] { check_no_free_parameters(parse_model("JC+I+I+R3")); }, throws<InvalidArgument>("+I{", "+R3{"));
  EXPECT_NO_THROW(check_no_free_parameters(parse_model("F81+F+I{0}+G{1}")));
}

TEST(Models, TimHasEqualFrequenciesOnlyInRaxmlsSpelling) {
  for (const char* text : {"TIM2{2/3/1/4}", "TIM1+G4m", "TIM3+IO"})
    EXPECT_EQ(parse_model(text).counting, Counting::none) << text;
  for (const char* text : {"TIM2{2,3,4}", "TIM1+G4", "TIM3uf+G4m", "TIM3+F+G4m"}) {
    EXPECT_EQ(parse_model(text).counting, Counting::as_iqtree) << text;
  }
}

TEST(Models, GammaRatesAreYangsMeans) {
  EXPECT_THAT(process_of(parse_model("JC+G4{0.5}")).category_rates, Pointwise(DoubleNear(1e-12), oracle_gamma_rates));
  for (const char* extreme : {"JC+G256{0.001}", "JC+G256{1e6}", "JC+G1{2}"}) {
    const std::vector<double> rates = process_of(parse_model(extreme)).category_rates;
    EXPECT_NEAR(sum_of(rates) / rates.size(), 1, 1e-9);
    EXPECT_TRUE(std::ranges::is_sorted(rates));
  }
}

TEST(Models, PamlFiles) {
  const yoke::testing::ScratchFolder folder;
  std::string ones;
  for (int i = 0; i < 190; ++i) ones += i % 7 == 0 ? "1\r\n\r\n" : "1\t";
  std::string twentieths;
  for (int i = 0; i < 20; ++i) twentieths += "0.05 ";
  const auto model_in = [&](const std::string& text) { return parse_model(folder.write("a+b.dat", text) + "+G4{1}"); };

  // With equal rates and frequencies, every nonzero eigenvalue is -20/19.
  EXPECT_NEAR(process_of(model_in("\xEF\xBB\xBF" + ones + twentieths + "\nA R N notes")).systems[0].values[0],
              -20.0 / 19, 1e-12);
  EXPECT_THAT([&] { model_in(ones); }, throws<BadInput>("a+b.dat has 190 numbers"));
  EXPECT_THAT([&] { model_in("1\n2 x"); }, throws<BadInput>("line 2", "x"));
  EXPECT_THAT([&] { model_in(ones + ones); }, throws<BadInput>("add up to 20"));
}

TEST(Patterns, EqualColumnsCountOnce) {
  const Patterns patterns(numbered_alignment({"ATUAN-", "CGGCRR"}), DataType::dna);
  EXPECT_THAT(patterns.pattern_of_site, ::testing::ElementsAre(0, 1, 1, 0, 2, 2));
  EXPECT_THAT(patterns.state_sets, ::testing::ElementsAre(1, 0, 1, 0));
}

TEST(Patterns, AnAmbiguousLetterIsSharedByFrequency) {
  EXPECT_THAT(Patterns(numbered_alignment({"AAAGR", "CCCTT"}), DataType::dna).frequencies,
              Pointwise(DoubleNear(1e-6), {0.375, 0.3, 0.125, 0.2}));
}

TEST(Patterns, TheWrongKindOfDataIsRefused) {
  EXPECT_THAT(
      [] {
        Patterns(numbered_alignment({"ACGT", "ACLT"}), DataType::dna);
      },
      throws<BadInput>("'1'", "'L' at site 3", "DNA"));
  EXPECT_THAT(
      [] {
        Patterns(numbered_alignment({std::string(60, 'A'), std::string(60, 'C')}), DataType::protein);
      },
      throws<BadInput>("holds DNA, but the model is for protein"));
}

}  // namespace
}  // namespace yoke::phylo::testing
