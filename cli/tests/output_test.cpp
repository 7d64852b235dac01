// Tests that output files are written atomically, and that progress is shown on a terminal.

#include <csignal>

#include "shell.hpp"

namespace yoke::testing {
namespace {

class Output : public ::testing::Test, public Shell {
 protected:
  Output() { folder.write("a.fa", ">a\nACGT\n"); }

  /// Writes a sequence that takes many minutes to align with itself.
  void write_endless_job() const { folder.write("a.fa", ">a\n" + std::string(8'000'000, 'A')); }
};

TEST_F(Output, AFailedRunLeavesTheOldFile) {
  folder.write("out.tsv", "old");
  expect_failure(
      R"((yes $'>r\nACGT' | head -n 400000; echo '>bad'; echo 'AC1') | yoke align - a.fa -o out.tsv --trace t.json)", 1,
      "line 400002");
  EXPECT_EQ(read_file(folder / "out.tsv"), "old");
  EXPECT_THAT(files(), ::testing::ElementsAre("a.fa", "out.tsv"));
}

TEST_F(Output, ASignalEndsTheRunAndLeavesNothing) {
  write_endless_job();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const ProcessResult finished = run(fmt::format(R"(
      env --default-signal yoke align a.fa a.fa --score-only -o out.tsv --trace trace.json 2> log &
      until grep -qs alignment log || ! kill -0 $!; do sleep 0.01; done
      rm log; kill -{} $!; wait $!)",
                                                   signal));
    EXPECT_EQ(finished.status, 128 + signal);
    EXPECT_THAT(files(), ::testing::ElementsAre("a.fa"));
  }
}

TEST_F(Output, ReplacingAFileKeepsItsModeAndItsSymlink) {
  EXPECT_EQ(output_of("touch real; chmod 640 real; ln -s real link; yoke align a.fa a.fa --score-only -o link\n"
                      "stat -c '%F %a' real link; tail -n 1 real"),
            "regular file 640\nsymbolic link 777\na\ta\t8\n");
}

TEST_F(Output, ADanglingSymlinkIsKept) {
  EXPECT_EQ(output_of("ln -s new link; yoke align a.fa a.fa -o link; stat -c %F new link"),
            "regular file\nsymbolic link\n");
}

TEST_F(Output, PipesAndDevicesAreWrittenDirectly) {
  const std::string expected = output_of("yoke align a.fa a.fa");
  EXPECT_EQ(output_of("mkfifo pipe; yoke align a.fa a.fa -o pipe & cat pipe"), expected);
  EXPECT_EQ(output_of("echo before; yoke align a.fa a.fa -o /dev/stdout"), "before\n" + expected);
}

TEST_F(Output, AWriteThatFailsIsAnError) {
  expect_failure("yoke align a.fa a.fa > /dev/full", 1, "No space left on device");
  expect_failure("yoke align a.fa a.fa --trace /dev/full", 1, "cannot write the trace");
  expect_failure("yoke align a.fa a.fa -o absent/out.tsv", 1, "cannot write to absent/out.tsv: No such file");
  expect_failure("yoke align a.fa a.fa -o .", 1, "Is a directory");
}

TEST_F(Output, ProgressShowsOnATerminal) {
  write_endless_job();
  EXPECT_THAT(output_of(R"(
      script -qfc 'echo $$ > pid; exec yoke align a.fa a.fa --score-only -o /dev/null' screen > /dev/null &
      until grep -qs 'cells/s' screen || ! kill -0 $!; do sleep 0.01; done
      kill $(cat pid); wait; cat screen)"),
              ::testing::ContainsRegex(R"(\[\.{24}\] +0%  0:00:)"));
}

}  // namespace
}  // namespace yoke::testing
