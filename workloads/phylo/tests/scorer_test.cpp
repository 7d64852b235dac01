// Tests the `Scorer`: scoring on large trees and several devices, and fitting against known optima.

#include "support/files.hpp"
#include "support/matchers.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using yoke::testing::throws;

TEST(Scorer, AHundredThousandTaxaDeep) {
  constexpr std::size_t taxa = 100'000;
  std::mt19937 random(2);
  const Alignment alignment = random_alignment(random, taxa, 1, "ACGT");
  std::string ladder = std::string(taxa - 1, '(') + "0";
  for (std::size_t taxon = 1; taxon < taxa; ++taxon) ladder += fmt::format(":0.05,{}:0.2)", taxon);
  const Tree tree = parse_newick(ladder + ';');
  EXPECT_NEAR(Scorer(open_for_phylo(), alignment, {oracle_model}).score(tree).log_likelihood,
              oracle_sites(tree, alignment)[0], 1e-4);
}

TEST(Scorer, ChunksAndDevicesChangeNoBit) {
  std::mt19937 random(3);
  const Alignment alignment = random_alignment(random, 40, 40'000, "ACGT");
  const Tree tree = random_tree(random, 40, 3);
  const auto on = [&](const Pool& devices) {
    const Score score = Scorer(devices, alignment, {.model = "K80{2}+G4{1}", .site_likelihoods = true}).score(tree);
    return std::pair(score.log_likelihood, score.site_log_likelihoods);
  };
  const auto whole = on(open_for_phylo("cpu", {.threads = 1}));
  const Device small = open_for_phylo("cpu", {.threads = 3, .memory_bytes = 512 << 10});  // a third of the alignment
  EXPECT_TRUE(on(small) == whole);
  EXPECT_TRUE(on(Pool({{open_for_phylo(), 1}, {open_for_phylo(), 2}})) == whole);
  EXPECT_TRUE(on(Pool({{open_for_phylo()}, {small}})) == whole);
}

TEST(Scorer, ScoresComeInOrderUpToABadTree) {
  std::mt19937 random(4);
  const Scorer scorer(open_for_phylo(), random_alignment(random, 12, 200), {oracle_model});
  std::string text;
  std::vector<double> expected;
  while (expected.size() < 100) {
    const Tree tree = random_tree(random, 12, 3);
    text += to_newick(tree) + '\n';
    expected.push_back(scorer.score(tree).log_likelihood);
  }
  const yoke::testing::ScratchFolder folder;
  const auto trees = read_trees(folder.write("many.nwk", text + "(0:1,1:1);\n" + text));
  std::vector<double> found;
  EXPECT_THAT([&] { scorer.score(*trees, [&](const Score& score) { found.push_back(score.log_likelihood); }); },
              throws<BadInput>("many.nwk, line 101", "lacks '2', '3'"));
  EXPECT_EQ(found, expected);
}

TEST(Scorer, TreesThatDoNotFitAreRefused) {
  const Scorer scorer(open_for_phylo(), {"x.fa", {"a", "b c", "d_e"}, {"A", "C", "G"}}, {"JC"});
  EXPECT_NO_THROW(scorer.score(parse_newick("(a:1,b_c:1,'d e':1):-1;")));
  for (const auto& [tree, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"(a:1,b_c:1,z:1);", "the tree has 'z', which x.fa lacks; the tree lacks 'd_e', which x.fa has"},
           {"(a:1,b_c:1,d_e:1,'d e':1);", "twice"},
           {"(a:1,(b_c:1,d_e:1));", "the branch to a clade with 'b_c' has no length"},
           {"(a:1,b_c:-0.5,d_e:1);", "the branch to 'b_c' has the length -0.5"}}) {
    EXPECT_THAT(([&, text = tree] { scorer.score(parse_newick(text)); }), throws<BadInput>(cause));
  }
}

/// The expected values come from IQ-TREE 2.0.7.
TEST(Scorer, TakesFilesAsOtherProgramsWriteThem) {
  std::vector<std::string> rows{"ACGTACGTACGTAACCGGTTACGT", "ACGTACGAACGTAACCGGTTACGC", "ACGTTCGAACGTAGCCGGTTACGC",
                                "ACCTTCGAACGTAGCCGATTACGT"};
  const auto score = [&](const std::vector<std::string>& names, const char* tree) {
    return Scorer(open_for_phylo(), {"", names, rows}, {"JC"}).score(parse_newick(tree)).log_likelihood;
  };
  EXPECT_NEAR(score({"s1:10-33", "s2(old)", "s3,x", "s4=2020@x"},
                    "(s1_10-33:0.0883372795,s2_old_:1e-6,(s3_x:1e-6,s4_2020_x:0.136741186):0.0883372606);"),
              -63.772, 1e-3);
  EXPECT_THROW(score({"a:1", "a,1", "c", "d"}, "('a:1':1,a_1:1,c:1,d:1);"), BadInput);
  const std::vector<std::string> names{"a", "b", "c", "d"};
  EXPECT_EQ(score(names, "((a:0.05,b:-1.1e-13):0.08,c:0.01,d:0.12);"),
            score(names, "((a:0.05,b:0):0.08,c:0.01,d:0.12);"));
  rows[1].replace(0, 2, ".~");
  EXPECT_NEAR(score(names, "((a:0.05,b:0.02):0.08,c:0.01,d:0.12);"), -64.664, 1e-3);
}

/// Returns two sequences of 100 sites that differ by 20 transitions and 10 transversions.
Alignment distant_pair() {
  return numbered_alignment(
      {std::string(100, 'A'), std::string(70, 'A') + std::string(20, 'G') + std::string(10, 'C')});
}

double distance_in(const Score& score) { return *score.tree.nodes[1].length + *score.tree.nodes[2].length; }

TEST(Fitting, FindsTheDistanceOfJukesAndCantorFromAnyStart) {
  const Scorer scorer(open_for_phylo(), distant_pair(), {.model = "JC", .optimize = Optimize::branches});
  for (const char* start : {"(0,1);", "(0:0,1:-1);", "(0:5000,1:5000);"}) {
    const Score score = scorer.score(parse_newick(start));
    EXPECT_NEAR(distance_in(score), -0.75 * std::log(1 - 0.3 * 4 / 3), 1e-5) << start;
    EXPECT_NEAR(score.log_likelihood, 70 * std::log(0.7 / 4) + 30 * std::log(0.1 / 4), 1e-8) << start;
  }
}

TEST(Fitting, FindsKimurasEstimatesAndKeepsWhatIsGiven) {
  const auto fitted = [](const char* model) {
    return Scorer(open_for_phylo(), distant_pair(), {.model = model, .optimize = Optimize::all})
        .score(parse_newick("(0,1);"));
  };
  const Score score = fitted("K80");
  const double all_changes = -std::log(1 - 2 * 0.2 - 0.1);
  const double transversions = -std::log(1 - 2 * 0.1);
  EXPECT_NEAR(distance_in(score), all_changes / 2 + transversions / 4, 1e-4);
  EXPECT_NEAR(std::stod(score.model.substr(4)), 2 * all_changes / transversions - 1, 1e-3);
  EXPECT_EQ(fitted("K80{2}").model, "K80{2}");
}

TEST(Fitting, LengthsThatStartFarTooShortDoNotTrapTheGammaShape) {
  std::mt19937 random(7);
  const Alignment alignment =
      random_alignment(random, 100, 200, "ACGT");  // evolved at one rate, along a ladder-shaped tree
  std::string ladder = std::string(99, '(') + "0";
  for (int taxon = 1; taxon < 100; ++taxon) ladder += fmt::format(":0.01,{}:0.01)", taxon);
  const auto fitted = [&](const char* model) {
    return Scorer(open_for_phylo(), alignment, {.model = model, .optimize = Optimize::all})
        .score(parse_newick(ladder + ';'))
        .log_likelihood;
  };
  EXPECT_GT(fitted("JC+G4"), fitted("JC") - 0.5);
}

TEST(Fitting, APolytomyEndsNearItsLargestGroupOfChildren) {
  std::string near;
  std::string far;
  for (int site = 0; site < 200; ++site) {
    near += "ACGT"[site % 4];
    far += "ACGT"[(site + site / 100) % 4];
  }
  const Scorer scorer(open_for_phylo(), numbered_alignment({far, far, far, near, near, near, near}),
                      {.model = "JC", .optimize = Optimize::branches});
  // The tree starts at the three. At the four, each of the three differs at half of the sites.
  const double expected = 200 * std::log(0.25) + 3 * 100 * (std::log(0.5) + std::log(0.5 / 3));
  EXPECT_NEAR(scorer.score(parse_newick("(0:0,1:0,2:0,3:0.8,4:0.8,5:0.8,6:0.8);")).log_likelihood, expected, 0.01);
}

TEST(Fitting, AWideStarWhoseHalvesDisagree) {
  std::vector<std::string> rows(600, "AGTGTGTGTG");
  rows.resize(1000, "CGTGTGTGTG");
  std::string star;
  for (std::size_t taxon = 0; taxon < rows.size(); ++taxon)
    star += fmt::format("{}{}:0.01", taxon == 0 ? '(' : ',', taxon);
  const Scorer scorer(open_for_phylo(), numbered_alignment(rows), {.model = "JC", .optimize = Optimize::branches});
  // The 600 equal sequences get the minimum length of 1e-6. Each of the others differs from them at one site in ten.
  const double expected = 10 * std::log(0.25) - 600 * 10 * 1e-6 + 400 * (9 * std::log(0.9) + std::log(0.1 / 3));
  EXPECT_NEAR(scorer.score(parse_newick(star + ");")).log_likelihood, expected, 1e-3);
}

TEST(Fitting, FindsOneSubstitutionInAGenomeAndNeverEndsBelowItsStart) {
  constexpr std::size_t sites = 2'000'000;
  std::vector<std::string> rows(3, std::string(sites, 'A'));
  rows[0][0] = 'C';
  const Alignment alignment = numbered_alignment(rows);
  const Scorer scorer(open_for_phylo(), alignment, {.model = "JC", .optimize = Optimize::branches});
  const Tree best = parse_newick("(0:5e-7,1:0,2:0);");
  const double maximum = Scorer(open_for_phylo(), alignment, {"JC"}).score(best).log_likelihood;
  const Score fitted = scorer.score(parse_newick("(0,1,2);"));
  EXPECT_NEAR(*fitted.tree.nodes[1].length, 1.0 / sites, 0.02 / sites);
  EXPECT_NEAR(fitted.log_likelihood, maximum, 0.01);
  EXPECT_GE(scorer.score(best).log_likelihood, maximum);
}

TEST(Fitting, IdenticalSequencesGetTheMinimumLength) {
  const Scorer scorer(open_for_phylo(), numbered_alignment({"ACGT", "ACGT"}),
                      {.model = "GTR+FO+I+G4", .optimize = Optimize::all});
  EXPECT_NEAR(scorer.score(parse_newick("(0:1,1:1);")).log_likelihood, 4 * std::log(0.25), 1e-3);
}

}  // namespace
}  // namespace yoke::phylo::testing
