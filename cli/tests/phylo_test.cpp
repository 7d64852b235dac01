// Checks `yoke phylo score` against the answers of other programs.

#include "mpirun.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

/// The test's folder has links to the small cases of phylo_cases/, the demo's files, and the real data if that is
/// there.
class PhyloScore : public ::testing::Test, public Shell {
 protected:
  PhyloScore() {
    output_of("shopt -s nullglob; ln -s '" YOKE_SOURCE_DIR "'/{cli/tests/phylo_cases,demo}/*.* \"$DATA\"/phylo/*.* .");
  }

  std::vector<TableRow> rows_of(std::string_view arguments) const {
    return parse_table(output_of(fmt::format("yoke phylo score {}", arguments)));
  }
  double lnl_of(std::string_view arguments) const { return std::stod(rows_of(arguments).at(0).at("lnl")); }

  static std::string model_of(const TableRow& row) {
    std::string model = split(row.at("model"), '+').at(0);
    if (model == "HKY") model += "{4}+F{" + row.at("freqs") + "}";
    if (model == "GTR") model += "{" + row.at("rates") + "}+F{" + row.at("freqs") + "}";
    if (row.at("pinv") != "0") model += "+I{" + row.at("pinv") + "}";
    if (row.at("alpha") != "-") model += "+G4{" + row.at("alpha") + "}";
    return model;
  }
};

TEST_F(PhyloScore, RealAlignments) {
  YOKE_NEED_TEST_DATA();
  const std::vector<TableRow> rows = parse_table(read_file(folder / "expected.tsv"));
  ASSERT_GE(rows.size(), 22);
  for (const TableRow& row : rows) {
    const std::string job = fmt::format("{} {} --model '{}'", row.at("alignment"), row.at("tree"), model_of(row));
    const double expected = std::stod(row.at("lnL"));
    EXPECT_NEAR(lnl_of(job), expected, 1e-5) << job;
    EXPECT_NEAR(lnl_of(job + " --precision single"), expected, 2e-6 * -expected) << job;
  }
}

TEST_F(PhyloScore, CasesFromBugReports) {
  output_of(R"(awk 'BEGIN { print "#NEXUS\nbegin data; dimensions ntax=4 nchar=100000; format datatype=dna; matrix" }
    /^>/ { printf "%s ", substr($1, 2); next } { for (i = 0; i < 12500; ++i) printf "%s", $0; print "" }
    END { print "; end;" }' base.fasta > repeated.nex)");
  const std::vector<TableRow> rows = parse_table(read_file(folder / "cases.tsv"));
  ASSERT_GE(rows.size(), 11);
  for (const TableRow& row : rows) {
    const std::string& alignment = row.at("alignment");
    const std::string job =
        fmt::format("{} {} --model JC", alignment[0] == '(' ? "repeated.nex" : alignment, row.at("tree"));
    if (row.at("lnL_JC") == "error") {
      expect_failure("yoke phylo score " + job, 1, "star.fasta: sequence 'b' has '*' at site 4");
      continue;
    }
    const double expected = std::stod(row.at("lnL_JC"));
    EXPECT_THAT(lnl_of(job), ::testing::DoubleNear(expected, 1e-5)) << job;
    EXPECT_THAT(lnl_of(job + " --precision single"), ::testing::DoubleNear(expected, std::min(2e-6 * -expected, 1.0)))
        << job;
  }
}

/// The expected values come from IQ-TREE 2.0.7, run with -te and -blfix.
TEST_F(PhyloScore, ModelsMeanWhatTheyDoInIqTree) {
  YOKE_NEED_TEST_DATA();
  const std::map<std::string, double> for_dna{
      {"K80{3}", -26102.7632},         {"F81+G7{0.3}", -25114.5199},  {"TN{2,5}", -25947.7631},
      {"TNe{2,5}", -26008.8934},       {"K81u{2,5}", -28045.6831},    {"TIM{2,5,3}", -27613.0824},
      {"TIM2{2,5,3}", -26433.7422},    {"TIM3e{2,5,3}", -26444.7376}, {"TVM{2,5,3,7}", -26760.1120},
      {"SYM{2,5,3,7,4}", -27017.7640}, {"HKY{3}+I{0.3}", -25200.2458}};
  for (const auto& [model, expected] : for_dna)
    EXPECT_NEAR(lnl_of("plants22.phy plants22.nwk -m '" + model + "'"), expected, 1e-4) << model;
  const std::map<std::string, double> for_protein{
      {"JTT", -13184.6647}, {"LG+F", -13033.1002}, {"lg.dat+G4{0.7}", -12466.0951}};
  for (const auto& [model, expected] : for_protein) {
    EXPECT_NEAR(lnl_of("protein37.phy protein37.nwk -m '" + model + "'"), expected, 1e-4) << model;
  }
  // This alignment has many gaps, which affect how the base frequencies are counted.
  EXPECT_NEAR(lnl_of("rabies372.fasta rabies372.nwk -m F81"), -15750.3683, 1e-4);
}

/// The expected values come from IQ-TREE 2.0.7, run with -te and -me 0.0001.
TEST_F(PhyloScore, FitsAsWellAsIqTreeWithOrWithoutLengths) {
  YOKE_NEED_TEST_DATA();
  for (const auto& [alignment, model, expected] : {std::tuple("primates.nex", "JC --optimize branches", -6424.2024),
                                                   std::tuple("primates.nex", "GTR+F+I+G4 --optimize all", -5719.3979),
                                                   std::tuple("plants22.phy", "HKY+FO+G4 --optimize all", -23906.1176),
                                                   std::tuple("protein37.phy", "LG+G4 --optimize all", -12455.3402)}) {
    const std::string tree = split(alignment, '.').at(0) + ".nwk";
    output_of(fmt::format("(cat {0}; sed 's/:[0-9.]*//g' {0}) > both.nwk", tree));
    const std::vector<TableRow> rows =
        rows_of(fmt::format("{} both.nwk --fitted-trees fitted.nwk -m {}", alignment, model));
    ASSERT_EQ(rows.size(), 2);
    for (const TableRow& row : rows) EXPECT_NEAR(std::stod(row.at("lnl")), expected, 0.05) << model;
    const std::string fitted_model = rows[0].contains("model") ? rows[0].at("model") : "JC";
    EXPECT_NEAR(lnl_of(fmt::format("{} fitted.nwk -m '{}'", alignment, fitted_model)), std::stod(rows[0].at("lnl")),
                1e-4);
  }
}

TEST_F(PhyloScore, SitesAddUpUnderEachTreesName) {
  output_of(
      "(echo '#NEXUS begin trees;'; for name in one \"'t\two'\"; do echo \"tree $name =\"; cat simulated_tree.nwk; "
      "done) > "
      "two.nex");
  const std::vector<TableRow> trees = rows_of("simulated_alignment.nex two.nex -m JC --site-likelihoods sites.tsv");
  const std::vector<TableRow> sites = parse_table(read_file(folder / "sites.tsv"));
  ASSERT_EQ(sites.size(), 2 * 600);
  EXPECT_EQ(sites.back().at("site"), "600");
  EXPECT_EQ(trees.at(1).at("tree"), "t wo");
  std::map<std::string, double> sums;
  for (const TableRow& site : sites) sums[site.at("tree")] += std::stod(site.at("lnl"));
  for (const TableRow& tree : trees) EXPECT_NEAR(sums.at(tree.at("tree")), std::stod(tree.at("lnl")), 1e-5);
}

TEST_F(PhyloScore, EveryDevicePrintsTheSame) {
  YOKE_NEED_TEST_DATA();
  output_of("for i in $(seq 1 9); do sed \"s/:0.0/:0.$i/g\" sim20.nwk; done > nine.nwk");
  const ServerProcess server(*this, "server");
  const std::string job = " phylo score sim20.nex nine.nwk -m 'HKY{4}+G4{0.5}' -q ";
  const std::string local = output_of("yoke" + job);
  ASSERT_EQ(parse_table(local).size(), 9);
  for (const std::string& devices : {std::string("--threads 1 --memory 256K"), "--device " + server.unix_address,
                                     "--device cpu --device " + server.tcp_address}) {
    EXPECT_EQ(output_of(fmt::format("yoke{}{}", job, devices)), local) << devices;
  }
  if (has_mpirun) {
    EXPECT_EQ(output_of(mpirun(2, "yoke" + job)), local);
  }
}

/// The expected values come from RAxML-NG 1.2.2, run with --evaluate and --opt-branches off.
TEST_F(PhyloScore, ModelsMeanWhatTheyDoInRaxmlNg) {
  YOKE_NEED_TEST_DATA();
  const std::map<std::string, double> for_dna{{"HKY{2/7}+FC", -26043.4368},
                                              {"TIM2{2/5/3/7}+G4a{0.5}", -24594.9987},
                                              {"TPM3uf{2/5/3}+FC+IC", -24591.3210},
                                              {"TVMef{2/5/3/7/4}+R2{0.5/3}{0.7/0.3}", -25547.4890}};
  for (const auto& [model, expected] : for_dna) {
    EXPECT_NEAR(lnl_of("plants22.phy plants22.nwk -m '" + model + "'"), expected, 1e-3) << model;
  }
  const std::map<std::string, double> for_protein{
      {"STMTREV", -14102.4836}, {"DEN+FC", -13101.1803}, {"LG4M+G4m{0.5}", -12482.4967}};
  for (const auto& [model, expected] : for_protein) {
    EXPECT_NEAR(lnl_of("protein37.phy protein37.nwk -m '" + model + "'"), expected, 5e-3) << model;
  }
}

TEST_F(PhyloScore, PartitionsAndTestsPrintTheSameOnEveryDevice) {
  output_of(R"(printf 'HKY{4}+G4{0.5}+BU{1.2}, a = 1-300\nK80{2}, b = 303-600\n' > genes.txt)");
  output_of("for i in 1 2 3; do sed \"s/:0.01/:0.0$i/g\" simulated_tree.nwk; done > three.nwk");
  const ServerProcess server(*this, "server");
  const std::string job = "yoke phylo score simulated_alignment.nex three.nwk -p genes.txt --test --replicates 500 -q ";
  const std::string local = output_of(job + "--site-likelihoods sites.tsv");
  EXPECT_THAT(local, ::testing::StartsWith("tree\tlnl\tdelta_lnl\tbp_rell\tp_kh\tp_sh\tp_au\n"));
  EXPECT_EQ(parse_table(read_file(folder / "sites.tsv")).at(300).at("site"), "303");
  for (const std::string& devices : {std::string("--threads 1 --memory 256K"), "--device " + server.unix_address}) {
    EXPECT_EQ(output_of(job + devices), local) << devices;
  }
  EXPECT_NE(output_of(job + "--seed 2"), local);
}

TEST_F(PhyloScore, MistakesAreNamedAndLeaveNoOutput) {
  output_of("(cat base.nwk; sed s/a:/z:/ base.nwk) > other.nwk");
  const auto refuses = [&](std::string_view arguments, int status, const std::string& message) {
    expect_failure(fmt::format("yoke phylo score -o out.tsv {}", arguments), status, message);
    EXPECT_FALSE(files().contains("out.tsv"));
  };
  refuses("base.fasta base.nwk", 2, "--model is required");
  refuses("base.fasta base.nwk -m GTR+G4", 2, "--optimize all");
  refuses("base.fasta base.nwk -m HKY --optimize branches", 2, "its rates, as in HKY{");
  refuses("base.fasta base.nwk -m JC --fitted-trees x", 2, "--optimize");
  refuses("base.fasta base.nwk -m JC --site-likelihoods base.nwk", 2, "base.nwk");
  refuses("base.fasta base.nwk -m JC --replicates 1000", 2, "--test");
  refuses("base.fasta base.nwk -m JC --partitions base.nwk", 1, "base.nwk, line 1: expected #NEXUS");
  refuses("- - -m JC", 2, "standard input");
  refuses("base.fasta other.nwk -m JC", 1,
          "other.nwk, line 2: the tree has 'z', which base.fasta lacks; the tree lacks 'a'");
  refuses("simulated_alignment.nex simulated_tree.nwk -m LG", 1, "holds DNA, but the model is for protein");
  refuses("base.fasta none.nwk -m JC", 1, "none.nwk");
}

}  // namespace
}  // namespace yoke::testing
