// Tests the reading of partition files, and scores with partitions against the oracle.

#include "io/partition_file.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using yoke::testing::throws;

class Partitions : public ::testing::Test {
 protected:
  /// Returns each partition's name and model, and a letter for the partition of each of 12 sites.
  std::string summary_of(const std::string& text) const {
    std::string summary;
    std::string owners(12, '.');
    char letter = 'a';
    for (const io::PartitionEntry& each : io::read_partition_file(folder.write("p.txt", text), 12).partitions) {
      summary += fmt::format("{}={} ", each.name, each.model);
      for (const std::size_t site : each.sites) owners[site] = letter;
      ++letter;
    }
    return summary + owners;
  }

  Scorer scorer_of(const Alignment& alignment, const std::string& text, Options options = {}) const {
    options.partitions = folder.write("p.txt", text);
    options.site_likelihoods = true;
    return {open_for_phylo(), alignment, options};
  }

  static std::string sets(std::string_view commands) {
    return fmt::format("#nexus\nbegin sets;\n{}\nend;\n", commands);
  }

  yoke::testing::ScratchFolder folder;
};

TEST_F(Partitions, EachFormIsRead) {
  const std::string both = R"(charset One = 1-6\3 2 - 6 \ 3; charset two = DNA, 3-6\3, 7-.;)";
  for (const auto& [text, expected] : std::initializer_list<std::pair<std::string, const char*>>{
           {sets(both), "One= two= aabaabbbbbbb"},
           {sets(both + "charpartition m = HKY{2}+R2{.5,1,.5,1} : one{2}, [note] 'JC':TWO;"),
            "One=HKY{2}+R2{.5,1,.5,1} two=JC aabaabbbbbbb"},
           {sets(both + "charpartition a = x: 1-12; charpartition * b = 'first part': 1-4, rest: 5-12;"),
            "first part= rest= aaaabbbbbbbb"},
           {sets("charset 7 = 1-3; charset all = 4-5; charpartition m = JC: 7, F81: all 9;"),
            "7=JC part2=F81 aaabb...b..."},
           {"#NEXUS begin mrbayes;" + both +
                "partition p = 1: all; partition q = 2: two, one; set autoclose=yes partition=q; end;",
            "two= One= bbabbaaaaaaa"},
           {"\xEF\xBB\xBF# genes\r\nDNA, g1 = 1-6\\3, 2-6/3\r\n\r\nHKY+F{.1,.2,.3,.4},g 2=3-6\\3 # third\nWAGF, p = "
            "7-9;\nx = 12",
            "g1= g 2=HKY+F{.1,.2,.3,.4} p=WAG+F x= aabaabccc..d"}}) {
    EXPECT_EQ(summary_of(text), expected) << text;
  }
}

TEST_F(Partitions, ErrorsNameTheLineAndTheCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "holds no partitions"},
           {"DNA, a = 1-6\nDNA, b = 6-12", "line 2: site 6 is in both 'a' and 'b'"},
           {"DNA, a = 1-13", "line 1: '1-13' is no CHARSET, and no range within the 12 sites"},
           {"DNA, a = 1-6\nDNA, A = 7", "line 2: the partition 'A' is also on line 1"},
           {"DNA, a =", "'a' has no sites"},
           {"HKY a = 1-12", "line 1: expected #NEXUS or a line such as"},
           {"DNA, a = 1-6; DNA, b = 7", "give each partition its own line"},
           {"charset a = 1-12;", "start the file with #NEXUS"},
           {"#nexus\nbegin sets\ncharset a = 1-6; charset b = 7;", "line 3: expected ';' after BEGIN"},
           {sets("charset a = 1-6\ncharset b = 7;"), "line 3: the list of sites runs into 'CHARSET'"},
           {sets("charset a = 1-6;\ncharset a = 7;"), "line 4: the CHARSET 'a' is also on line 3"},
           {sets("charset a = a.phy: 1-6;"), "refers to another file"},
           {sets("charset a = CODON, 1-6;"), "codon models are not supported"},
           {sets("charpartition m = JC: 1-6 HKY: 7-12;"), "a comma is missing"},
           {sets("charpartition m = JC: 1-6{x};"), "'{x}' must be a positive number"},
           {sets("charset a = 1-6; charpartiton m = JC: a;"), "'CHARPARTITON' is no command"},
           {sets("charset a = 1-6; \u00A0charpartition m = JC: a;"), "a no-break space"},
           {sets("charset a = 1\u20136;"), "a dash that is not '-'"},
           {sets("charpartition m = JC: gene;"), "'GENE' is no CHARSET"},
           {sets("charpartition m = a: 1;\ncharpartition n = a: 2;"), "line 4: the sites are divided in several ways"},
           {"#nexus begin mrbayes; partition p = 3: 1, 2;", "PARTITION has 2 parts"},
           {"#nexus begin mrbayes; partition p = 1: 1; set partition = q;", "defines no partition 'Q'"}}) {
    EXPECT_THAT(([&, given = text] { summary_of(given); }), throws<BadInput>("p.txt", cause)) << text;
  }
}

TEST_F(Partitions, EachScoresAsAloneOnItsScaledTree) {
  std::mt19937 random(5);
  const Alignment alignment = random_alignment(random, 9, 200);
  const Tree tree = random_tree(random, 9, 3);
  const auto at_rate = [&](double rate) {
    Tree scaled = tree;
    for (Tree::Node& node : std::span(scaled.nodes).subspan(1)) *node.length *= rate;
    return oracle_sites(scaled, alignment);
  };
  // Lengths of 5 and 1 on a quarter and three quarters of the sites have a mean of 2.
  std::vector<double> expected = at_rate(0.5);
  const std::vector<double> fast = at_rate(2.5);
  for (std::size_t site = 0; site < 200; site += 4) expected[site] = fast[site];
  for (const std::string& text :
       {sets(fmt::format(R"(charpartition m = {0}: 1-.\4 {{5}}, {0}: 2-.\4 3-.\4 4-.\4 {{1}};)", oracle_model)),
        fmt::format("{0}+BU{{2.5}}, a = 1-200\\4\n{0}+BU{{0.5}}, b = 2-200\\2, 3-200\\4", oracle_model)}) {
    const Score score = scorer_of(alignment, text).score(tree);
    EXPECT_THAT(score.site_log_likelihoods, ::testing::Pointwise(::testing::DoubleNear(1e-9), expected));
    EXPECT_NEAR(scorer_of(alignment, score.model).score(tree).log_likelihood, sum_of(expected), 1e-4);
  }
}

TEST_F(Partitions, AFitFindsEachOnesDistance) {
  // The two genes differ at 10 of 100 sites and at 15 of 50.
  const Alignment alignment =
      numbered_alignment({std::string(150, 'A'), std::string(90, 'A') + std::string(25, 'C') + std::string(35, 'A')});
  const double slow = -0.75 * std::log(1 - 0.1 * 4 / 3);
  const double fast = -0.75 * std::log(1 - 0.3 * 4 / 3);
  for (const auto& [text, length] : {std::pair("JC, a = 1-100\nJC, b = 101-150", (2 * slow + fast) / 3),
                                     std::pair("JC+BU{2}, a = 1-100\nJC, b = 101-150", slow / 2)}) {
    const Score score = scorer_of(alignment, text, {.optimize = Optimize::all}).score(parse_newick("(0,1);"));
    EXPECT_NEAR(*score.tree.nodes[1].length + *score.tree.nodes[2].length, length, 1e-4);
    const double expected =
        90 * std::log(0.9 / 4) + 10 * std::log(0.1 / 12) + 35 * std::log(0.7 / 4) + 15 * std::log(0.3 / 12);
    EXPECT_NEAR(score.log_likelihood, expected, 1e-5);
    EXPECT_NEAR(scorer_of(alignment, score.model).score(score.tree).log_likelihood, expected, 1e-5);
  }
}

TEST_F(Partitions, AMixedMatrixMayHaveItsOwnPartitionsAndExcludedSites) {
  const std::string text = R"(#NEXUS
    begin data; dimensions ntax=2 nchar=8; format datatype=mixed(DNA:1-5, protein:6-8) gap=-;
    matrix 0 ACGTAWLK 1 ACGTCWLE; end;
    begin sets; charpartition m = JC: 1-3, JC: 4, Poisson: 6-.; end;
    begin mrbayes; exclude 2 4; end;)";
  const Scorer scorer = scorer_of(read_alignment(folder.write("a.nex", text)), text, {"HKY{2}"});
  EXPECT_THAT(scorer.site_numbers(), ElementsAre(1, 3, 6, 7, 8));
  EXPECT_THAT(scorer.notes(),
              ElementsAre(HasSubstr("1 of the sites, starting with site 5"), HasSubstr("HKY{2} is not used")));
  const auto change = [](double states) { return -std::expm1(-0.3 * states / (states - 1)) / states; };
  EXPECT_NEAR(
      scorer.score(parse_newick("(0:0.1,1:0.2);")).log_likelihood,
      2 * std::log((1 - 3 * change(4)) / 4) + 2 * std::log((1 - 19 * change(20)) / 20) + std::log(change(20) / 20),
      1e-9);
}

TEST_F(Partitions, ModelsThatDoNotSuitAreRefused) {
  const Alignment alignment = numbered_alignment({"ACGTL", "ACGAL"});
  EXPECT_THAT([&] { scorer_of(alignment, "JC, a = 1\nHKYY, b = 2"); }, throws<BadInput>("p.txt, line 2", "'HKYY'"));
  EXPECT_THAT([&] { scorer_of(alignment, "JC, a = 4-5"); }, throws<BadInput>("partition 'a'", "'L' at site 5"));
  EXPECT_THAT([&] { scorer_of(alignment, "DNA, a = 1-4"); },
              throws<InvalidArgument>("line 1", "GTR+F+G4", "--optimize all"));
  EXPECT_THAT([&] { scorer_of(alignment, sets("charset a = 1-4;")); }, throws<InvalidArgument>("'a' has no model"));
  EXPECT_THAT([&] { scorer_of(alignment, sets("charpartition m = JC+BU{2}: 1, JC: 2{3};")); },
              throws<BadInput>("both by +BU"));
}

}  // namespace
}  // namespace yoke::phylo::testing
