// Tests the command under an MPI launcher.

#include "align_runs.hpp"
#include "mpirun.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Ranks : public AlignRuns {
 protected:
  void SetUp() override {
    if (!has_mpirun) GTEST_SKIP() << "this build has no MPI, or has a sanitizer";
  }

  void expect_one_message(const std::string& script, int status, const std::string& message) const {
    const ProcessResult finished = run(script);
    EXPECT_EQ(finished.status, status) << script;
    EXPECT_THAT(split(finished.errors, '\n'), ::testing::Contains(HasSubstr(message)).Times(1)) << script;
  }
};

TEST_F(Ranks, AllWorkAndPrintTheLocalOutputOnce) {
  expect_local_output(run(mpirun(4, search)), search);
  expect_local_output(run(mpirun(4, on("cpu@1", pairs) + " --trace trace.json")), pairs);
  const nlohmann::json trace = json_of("cat trace.json");
  std::set<int> devices_at_work;
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    if (event.at("name") == "align.trace_pairs") devices_at_work.insert(event.at("pid").get<int>());
  }
  EXPECT_EQ(devices_at_work.size(), 4);
}

TEST_F(Ranks, OnlyTheHostReadsStandardInputAndWritesTheFile) {
  ProcessResult finished = run(mpirun(4, "yoke align - b.fa --pairs -o out.tsv < a.fa"));
  EXPECT_EQ(finished.output, "");
  EXPECT_THAT(split(finished.errors, '\n'), ::testing::Contains(HasSubstr("112 alignments")).Times(1));
  finished.output = read_file(folder / "out.tsv");
  expect_local_output(finished, pairs);
}

TEST_F(Ranks, OnlyTheHostOpensAServer) {
  const ServerProcess server(*this, "server");
  expect_local_output(run(mpirun(3, on(server.unix_address, pairs))), pairs);
  EXPECT_THAT(split(server.job.errors(), '\n'), ::testing::Contains(HasSubstr("has joined")).Times(1));
}

TEST_F(Ranks, BadInputEndsTheJobWithOneMessage) {
  output_of(R"(cp a.fa bad.fa; printf '>bad\nAC1\n' >> bad.fa)");
  expect_one_message(mpirun(4, "yoke align bad.fa b.fa --pairs -o out.tsv"), 1, "line 226");
  EXPECT_FALSE(files().contains("out.tsv"));
}

TEST_F(Ranks, AFailureToStartEndsTheJobWithOneMessage) {
  expect_one_message(mpirun(4, on("tpu", pairs)), 2, R"(there is no device "tpu")");
  expect_one_message(mpirun(2, on("unix:absent.sock", pairs)), 1, "unix:absent.sock: cannot connect");
  expect_one_message(mpirun(2, "yoke devices --trace absent/trace.json"), 1, "cannot write to absent/trace.json");
  // Debian 13's mpirun crashes on its own syntax for this, which is a colon between the commands.
  const auto with_last_rank_on = [](int ranks, std::string_view flags) {
    return mpirun(ranks, fmt::format("sh -c 'exec yoke devices $(test $OMPI_COMM_WORLD_RANK != {} || echo {})'",
                                     ranks - 1, flags));
  };
  expect_one_message(with_last_rank_on(3, "--device tpu"), 2, "rank 2: there is no device");
  expect_one_message(with_last_rank_on(2, "--device cpu --device cpu"), 2, "the same number");
}

// If a rank hung, srun would kill the job step, and report that in place of the exit status.
TEST_F(Ranks, AllExitAfterAFailureWithoutTheLaunchersHelp) {
  for (const char* flags : {"--device unix:absent.sock", "--trace absent/trace.json"}) {
    EXPECT_THAT(split(output_of(mpirun(2, fmt::format("sh -c 'yoke devices {}; echo $?'", flags))), '\n'),
                ::testing::UnorderedElementsAre("1", "0"));
  }
}

TEST_F(Ranks, DivideTheCoresAndTheMemory) {
  const nlohmann::json whole = json_of("yoke devices --json").at("devices").at(0);
  const nlohmann::json halves = json_of(mpirun(2, "yoke devices --json")).at("devices");
  ASSERT_EQ(halves.size(), 2);
  EXPECT_EQ(halves[1].at("name"), "rank 1");
  for (const nlohmann::json& half : halves)
    EXPECT_EQ(half.at("memory_bytes"), whole.at("memory_bytes").get<std::size_t>() / 2);
  if (whole.at("threads") < 2) GTEST_SKIP() << "one core cannot be divided";

  EXPECT_LE(halves[0].at("threads").get<int>() + halves[1].at("threads").get<int>(), whole.at("threads"));
  const auto cores_of_host = halves[0].at("pinned_cores").get<std::vector<int>>();
  ASSERT_FALSE(cores_of_host.empty());
  EXPECT_THAT(halves[1].at("pinned_cores").get<std::vector<int>>(),
              ::testing::Each(Not(::testing::AnyOfArray(cores_of_host))));
}

TEST_F(Ranks, CanBeToldToRunEachByItself) {
  const std::string alone = output_of("yoke devices");
  EXPECT_EQ(output_of(mpirun(2, "env YOKE_MPI=0 yoke devices")), alone + alone);
}

TEST_F(Ranks, TheLauncherOfAnotherMpiIsAnError) { expect_failure("PMI_SIZE=2 yoke devices", 1, "MPI sees only one"); }

TEST_F(Ranks, OneRankInALargerSlurmStepRunsAlone) {
  EXPECT_EQ(output_of(mpirun(1, "env SLURM_STEP_NUM_TASKS=2 yoke devices")), output_of("yoke devices"));
}

TEST_F(Ranks, SrunWithoutPmixDoesTheJobOnce) {
  const std::string command = "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 yoke devices";
  expect_one_message(command, 2, "srun --mpi=pmix");
  EXPECT_EQ(run(command).output, "");
  EXPECT_EQ(output_of("SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 yoke devices"), output_of("yoke devices"));
  EXPECT_EQ(run("YOKE_MPI=0 " + command).errors, "");
}

TEST_F(Ranks, MpiIsLoadedOnlyUnderALauncher) {
  const std::string command = fmt::format("env LD_DEBUG=files {}", pairs);
  EXPECT_THAT(run(command).errors, ::testing::AllOf(HasSubstr("libyoke.so"), Not(HasSubstr("libmpi"))));
  EXPECT_THAT(run(mpirun(2, command)).errors, HasSubstr("libmpi"));
}

}  // namespace
}  // namespace yoke::testing
