// Tests that signals, repeated commands and full disks lose no work.

#include "align_runs.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

using ::testing::HasSubstr;

class Interruption : public AlignRuns {
 protected:
  /// Sends `signal` to the command once `file` exists, and expects it to end by that signal.
  std::string interrupt(const std::string& command, const std::string& file, int signal) const {
    const ShellJob job = start("exec " + command);
    EXPECT_TRUE(eventually([&] { return std::filesystem::exists(folder / file); }));
    job.signal(signal);
    const ProcessResult finished = job.finish();
    EXPECT_EQ(finished.status, 128 + signal) << finished.errors;
    return finished.errors;
  }

  const std::string heat = "yoke heat --size 12x9x23 --contour 4 ";
};

TEST_F(Interruption, HeatSavesOnASignalAndTheSameCommandGoesOn) {
  for (const int signal : {SIGTERM, SIGUSR1}) {
    output_of("rm -f state");
    const std::string errors =
        interrupt(heat + "--steps 1000000000 --checkpoint state --checkpoint-every 50", "state", signal);
    constexpr std::string_view label = "the checkpoint is at step ";
    ASSERT_THAT(errors, HasSubstr(label));
    const long step = std::stol(errors.substr(errors.find(label) + label.size()));

    const std::string longer = fmt::format("{}--steps {} ", heat, step + 10);
    EXPECT_THAT(run(longer + "--checkpoint state -o resumed.npy").errors,
                HasSubstr(fmt::format("after {} steps", step)));
    output_of(longer + "-o whole.npy; cmp whole.npy resumed.npy");
  }
}

TEST_F(Interruption, AFinishedHeatRunGivesTheSameResultAndReportAgain) {
  for (const char* options : {"--tolerance 1e-3", "--steps 50", "--steps 100 --tolerance 1e-9",
                              "--steps 20 --device cpu --device cpu --halo stale --exchange-every 8 --report-error"}) {
    SCOPED_TRACE(options);
    const auto report = [&] {
      nlohmann::json record =
          nlohmann::json::parse(output_of(heat + options + " --checkpoint state -o field.npy --json --quiet"));
      record.erase("seconds");
      record.erase("gcells_per_second");
      return record;
    };
    const nlohmann::json first = report();
    output_of("cp field.npy first.npy; cp state first");
    EXPECT_EQ(report(), first);
    output_of("cmp field.npy first.npy && cmp state first && rm state");
  }
}

TEST_F(Interruption, HeatReplacesNoCheckpointThatHoldsOtherWork) {
  output_of(heat + "--steps 100 --checkpoint state; cp state before");
  expect_failure(heat + "--steps 50 --checkpoint state", 2, "state is at step 100");
  expect_failure(heat + "--steps 200 --initial 5 --checkpoint state", 2, "another problem");
  output_of("cmp state before");
  output_of(heat + "--steps 50 --checkpoint state --overwrite; ! cmp state before");
}

TEST_F(Interruption, SolvateSavesOnASignal) {
  const std::string command = "yoke solvate run '" YOKE_SOURCE_DIR
                              "'/demo/simulated_butanol.{prmtop,pdb} --waters 9 "
                              "--chains 2 --warm-up 100 --trajectory-steps 20 --frame-every 1 --steps 100000000 -o out";
  const ShellJob job = start("exec " + command);
  ASSERT_TRUE(eventually([&] { return run("find out -name '*.dcd' -size +8 | grep -q .").status == 0; }));
  job.signal(SIGTERM);
  const ProcessResult finished = job.finish();
  EXPECT_EQ(finished.status, 128 + SIGTERM);
  EXPECT_THAT(finished.errors, ::testing::ContainsRegex("the checkpoint is at [1-9][0-9]* steps"));
}

TEST_F(Interruption, AlignSaysWhatItHasSavedOnASignal) {
  folder.write("endless.fa", ">r\n" + std::string(1'000'000, 'A'));
  EXPECT_THAT(interrupt("yoke align endless.fa endless.fa --score-only --checkpoint hits.ckpt -o hits.tsv", "hits.ckpt",
                        SIGTERM),
              HasSubstr("the checkpoint holds 0 queries"));
  EXPECT_FALSE(files().contains("hits.tsv"));
}

TEST_F(Interruption, AlignGoesOnFromAnyPartOfItsCheckpoint) {
  for (const std::string_view command : {pairs, search}) {
    const std::string resumable = fmt::format("{} --checkpoint hits.ckpt", command);
    expect_local_output(run(resumable + " --overwrite"), command);
    expect_local_output(run(resumable), command);
    for (const char* change : {"-s -1", "-s 200", "-s 24"})
      expect_local_output(run(fmt::format("truncate {} hits.ckpt; {}", change, resumable)), command);
  }
}

TEST_F(Interruption, AlignComputesNothingThatItsCheckpointHolds) {
  const std::string command =
      fmt::format("{} --checkpoint hits.ckpt --trace trace.json > /dev/null; grep -c align.trace trace.json", pairs);
  EXPECT_NE(run(command).output, "0\n");
  EXPECT_EQ(run(command).output, "0\n");
}

TEST_F(Interruption, AlignRefusesTheCheckpointOfAnotherJob) {
  output_of(fmt::format("{} --checkpoint hits.ckpt; cp hits.ckpt before", search));
  for (const std::string& other :
       {fmt::format("{} --match 5", search), std::string("yoke align a.fa database.fa --top 3 --strand both"),
        std::string("yoke align queries.fa b.fa --top 3 --strand both")}) {
    const ProcessResult finished = run(other + " --checkpoint hits.ckpt");
    EXPECT_EQ(finished.status, 2) << other;
    EXPECT_THAT(finished.errors, HasSubstr("hits.ckpt"));
  }
  output_of("cmp hits.ckpt before");
}

TEST_F(Interruption, AFullDiskUnderOneOutputSparesTheOthers) {
  expect_failure(heat + "--checkpoint /dev/full -o field.npy", 1, "/dev/full");
  expect_failure(heat + "--trace /dev/full -o traced.npy", 1, "/dev/full");
  output_of("cmp field.npy traced.npy");
  expect_failure(fmt::format("{} --trace /dev/full -o hits.tsv", pairs), 1, "/dev/full");
  expect_local_output(run("cat hits.tsv"), pairs);
}

TEST_F(Interruption, AKilledRunLeavesNoFile) {
  const BlockedServer server(*this, "server");
  const ShellJob job =
      start("mkdir out; exec " + on(server.unix_address, pairs) + " -o out/hits.tsv --trace out/trace.json");
  ASSERT_TRUE(server.wait_for_queued_clients(1));
  job.signal(SIGKILL);
  job.finish();
  if (run("stat -f -c %T . | grep -qE 'ext|xfs|btrfs|tmpfs|overlay'").status != 0) GTEST_SKIP() << "no nameless files";
  EXPECT_EQ(output_of("ls -A out"), "");
}

TEST_F(Interruption, AJobOutlastsAPauseOfItsOnlyServer) {
  const BlockedServer server(*this, "server");
  const ShellJob job = start(on(server.tcp_address, pairs));
  ASSERT_TRUE(server.wait_for_queued_clients(1));
  server.job.stop();
  EXPECT_TRUE(job.wait_for_stderr(server.tcp_address));
  server.release();
  server.job.signal(SIGCONT);
  expect_local_output(job.finish(), pairs);
}

TEST_F(Interruption, AServerWhoseLogNobodyReadsServesAndStops) {
  const ShellJob server = start(
      "mkfifo log; exec 3<> log; dd if=/dev/zero of=log bs=1 count=65400 status=none\n"
      "exec yoke serve --listen unix:a.sock 2> log");
  ASSERT_TRUE(eventually([&] { return files().contains("a.sock"); }));
  output_of("for client in {1..10}; do yoke status --device unix:a.sock || exit; done");
  server.signal(SIGTERM);
  EXPECT_EQ(server.finish().status, 0);
}

TEST_F(Interruption, TheLogNamesAKernelThatCrashesTheServer) {
  const ServerProcess server(*this, "server", fmt::format("--plugin '{}/libtest_plugin.so'", YOKE_LIBRARIES),
                             "prlimit --core=0 yoke");
  expect_failure("touch crash; test_client hold " + server.unix_address, 1, "the server is lost");
  EXPECT_THAT(server.job.finish().errors, HasSubstr("the kernel test.hold has crashed the server"));
}

}  // namespace
}  // namespace yoke::testing
