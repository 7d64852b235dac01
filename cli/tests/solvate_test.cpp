// Tests `yoke solvate energy` against reference files, and the outputs, restarts and errors of `yoke solvate run`.

#include "mpirun.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class SolvateCommand : public ::testing::Test, public Shell {
 protected:
  SolvateCommand() {
    output_of("for kind in prmtop pdb; do cp '" YOKE_SOURCE_DIR "'/demo/simulated_butanol.$kind a.$kind; done");
  }

  /// Expects two folders to hold identical files. It skips the checkpoints, which contain timings.
  void expect_same_results(const std::string& first, const std::string& second) const {
    EXPECT_EQ(output_of(fmt::format("diff -rq -x checkpoint.bin {} {}", first, second)), "");
  }

  const std::string small =
      "yoke solvate run a.prmtop a.pdb --waters 9 --chains 3 --warm-up 500 --trajectory-steps 20 --frame-every 5 ";
};

class SolvateData : public WithTestData, public Shell {};

TEST_F(SolvateData, EnergyPrintsAsTheReferenceFilesDo) {
  for (const auto& [name, flags] : {std::pair{"viologen", ""}, {"octanol_w302", "--wall-radius 13.0"}}) {
    const std::vector<std::string> actual = split(
        output_of(fmt::format("cd $DATA/solvate; gzip < {}.prmtop | yoke solvate energy - {}.inpcrd {} | tr '\\n' ' '",
                              split(name, '_')[0], name, flags)),
        ' ');
    const std::vector<std::string> expected =
        split(output_of(fmt::format("tr '\\n' ' ' < $DATA/solvate/ref/{}.txt", name)), ' ');
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t word = 0; word < expected.size(); ++word) {
      if (actual[word] == expected[word]) continue;
      EXPECT_NEAR(std::stod(actual[word]), std::stod(expected[word]), 1e-6) << name << ", word " << word;
    }
  }
}

TEST_F(SolvateData, EnergyTabulatesConformers) {
  const std::vector<TableRow> actual =
      parse_table(output_of("yoke solvate energy $DATA/solvate/octanol{.prmtop,_conformers.pdb}"));
  const std::vector<TableRow> expected = parse_table(read_file(test_data() / "solvate/ref/octanol_conformers.tsv"));
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t model = 0; model < expected.size(); ++model) {
    EXPECT_EQ(actual[model].at("rotamers"), expected[model].at("rotamers"));
    EXPECT_NEAR(std::stod(actual[model].at("phi6")), std::stod(expected[model].at("phi6")), 0.011);
    EXPECT_NEAR(std::stod(actual[model].at("energy")), std::stod(expected[model].at("energy")), 1e-6);
  }
}

TEST_F(SolvateCommand, RunWritesItsReportAndAllFiles) {
  const ProcessResult finished = run(small + "--steps 1000 -o out --json");
  const nlohmann::json report = nlohmann::json::parse(finished.output);
  EXPECT_GT(report.at("steps_per_second"), 0);
  EXPECT_GT(report.at("acceptance"), 0.8);
  EXPECT_LT(report.at("solute_water_energy").at("mean"), 0);
  EXPECT_GT(report.at("potential_energy").at("error"), 0);
  EXPECT_EQ(report.at("converged"), false);
  EXPECT_THAT(finished.errors, HasSubstr("warning: the energies of conformers 1, 2 have not converged"));
  EXPECT_EQ(output_of("ls out | xargs"),
            "chain1.dcd chain2.dcd chain3.dcd checkpoint.bin conformers.tsv droplet.pdb summary.json torsions.tsv "
            "traces.svg traces.tsv\n");
  const TableRow second = parse_table(read_file(folder / "out/conformers.tsv")).at(1);
  EXPECT_NEAR(std::stod(second.at("coulomb_kcal_mol")) + std::stod(second.at("lj_kcal_mol")),
              report.at("conformers").at(1).at("solute_water_energy").at("mean").get<double>(), 1e-4);
}

TEST_F(SolvateCommand, KilledRunResumesToTheSameBits) {
  const ServerProcess server(*this, "shared");
  const std::string goal = "--environment-steps 1500 --error 1e-6 --max-environments ";
  ShellJob job =
      start("exec " + small + goal + "1000000 --checkpoint-seconds 0.01 -o killed --device " + server.unix_address);
  ASSERT_TRUE(eventually([&] { return read_file(folder / "killed/checkpoint.bin").size() > 30'000; }));
  job.stop();
  expect_failure(small + "-o killed", 1, "another run is using killed");
  job.signal(SIGKILL);
  job.finish();

  const int reached =
      json_of("cp -r killed peek && " + small + goal + "1 -o peek --json")["conformers"][1]["environments"];
  const std::string enough = goal + std::to_string(reached + 10);
  EXPECT_THAT(run(small + enough + " -o killed").errors, HasSubstr("going on from the checkpoint"));
  output_of(small + enough + " -o whole --threads 1; rm -f killed/.yoke-*.part");
  expect_same_results("killed", "whole");
}

TEST_F(SolvateCommand, RanksGiveTheSameBits) {
  if (!has_mpirun) GTEST_SKIP() << "this build has no MPI";
  output_of(mpirun(2, small + "--steps 500 -o ranks"));
  output_of(small + "--steps 500 -o alone");
  expect_same_results("ranks", "alone");
}

TEST_F(SolvateCommand, LongStepsAreRejectedAndCounted) {
  const ProcessResult finished = run(small + "--steps 2000 --time-step 5 -o out --json");
  const nlohmann::json report = nlohmann::json::parse(finished.output);
  EXPECT_LT(report.at("acceptance"), 0.02);
  EXPECT_GT(report.at("unstable_moves"), 250);
  EXPECT_THAT(finished.errors, HasSubstr("take a shorter time step"));
  EXPECT_THAT(finished.output + output_of("cat out/*.{tsv,json,svg,pdb}; od -An -tf4 out/*.dcd"),
              Not(::testing::ContainsRegex("[^a-z](nan|NaN|inf)[^a-z]")));
}

TEST_F(SolvateCommand, KeepsChainsInTheirConformersUnlessTold) {
  const std::string hot = "yoke solvate run a.prmtop a.pdb --waters 0 --temperature 1000 --steps 10000 --json -q -o ";
  const nlohmann::json kept = json_of(hot + "kept");
  EXPECT_EQ(kept.at("unrestrained"), false);
  EXPECT_GT(kept.at("outside_moves"), 0);
  EXPECT_EQ(kept.at("conformers").at(0).at("departed_chains").size(), 0);
  const nlohmann::json loose = json_of(hot + "loose --unrestrained");
  EXPECT_EQ(loose.at("unrestrained"), true);
  EXPECT_EQ(loose.at("conformers").at(0).at("departed_chains").size(), 4);
}

TEST_F(SolvateCommand, RunOfTheFirstReleaseGoesOnUnrestrained) {
  // The trajectories are only placeholders for the frames that the checkpoint counts.
  output_of("mkdir old; truncate -s 9999 old/chain{1,2,3}.dcd; cp '" YOKE_SOURCE_DIR
            "'/workloads/solvate/tests/checkpoint_v1.bin old/checkpoint.bin");
  for (const int steps : {40, 100}) {
    const ProcessResult finished =
        run(fmt::format("yoke solvate run a.prmtop a.pdb --waters 5 --chains 3 --trajectory-steps 10 --warm-up 100 "
                        "--frame-every 7 --steps {} -o old --json",
                        steps));
    EXPECT_THAT(finished.errors, HasSubstr("goes on unrestrained"));
    const nlohmann::json report = nlohmann::json::parse(finished.output);
    EXPECT_EQ(report.at("unrestrained"), true);
    EXPECT_EQ(report.at("conformers").at(0).at("torsions").at(2).at("share_away").is_null(), steps == 40);
  }
}

TEST_F(SolvateCommand, KeepsAnotherRunsResults) {
  output_of(small + "--steps 100 -o out && cp -r out before");
  expect_failure(small + "--steps 100 -o out --seed 2", 2, "is of a run with the seed 1");
  expect_failure("head -c 3000 a.prmtop | yoke solvate run - a.pdb -o out --overwrite", 1, "cut short");
  expect_same_results("out", "before");
  expect_failure("truncate -s 300 out/chain2.dcd; " + small + "--steps 200 -o out", 1, "chain2.dcd lacks some");
  expect_failure("rm out/checkpoint.bin; " + small + "--steps 100 -o out", 2, "without a checkpoint");
  output_of(small + "--steps 100 -o out --overwrite");
  expect_same_results("out", "before");
}

TEST_F(SolvateCommand, RefusesWrongUsage) {
  for (const auto& [flags, cause] : {std::pair{"run a.prmtop a.pdb", "--output"},
                                     {"run a.prmtop a.pdb -o out --waters -1", "--waters"},
                                     {"run a.prmtop a.pdb -o out --steps 5 --error 1", "excludes"},
                                     {"run a.prmtop a.pdb -o out --time-step 500", "time step"},
                                     {"hydration a.prmtop a.pdb", "--output"},
                                     {"hydration a.prmtop a.pdb -o out --temperature 25", "temperature"},
                                     {"hydration a.prmtop a.pdb -o out --error 1e-9", "error"},
                                     {"energy a.prmtop a.pdb --vdw-coupling 0.5", "--box"},
                                     {"energy a.prmtop a.pdb --model 3", "has only 2"},
                                     {"energy a.prmtop a.pdb -o a.pdb", "a.pdb"}}) {
    expect_failure(std::string("yoke solvate ") + flags, 2, cause);
  }
  EXPECT_THAT(files(), ::testing::ElementsAre("a.pdb", "a.prmtop"));
}

}  // namespace
}  // namespace yoke::testing
