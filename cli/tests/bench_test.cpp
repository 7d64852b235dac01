// Tests `yoke bench sgemm` and `yoke bench stream`. Each run checks its own results, and fails if one is wrong.

#include "server_process.hpp"

namespace yoke::testing {
namespace {

class BenchCommand : public ::testing::Test, public Shell {
 protected:
  nlohmann::json figures(std::string_view arguments, std::string_view program = "yoke") const {
    return json_of(fmt::format("{} bench {} --seconds 0.1 --json", program, arguments));
  }

  void expect_correct_answers(std::string_view program, std::string_view flags) const {
    for (const char* sent : {"0", "30", "100"}) {
      for (const char* kernel : {"sgemm --size 67", "stream --size 999", "stream --size 999 --kernel copy"}) {
        const nlohmann::json run = figures(fmt::format("{} --sent {} {}", kernel, sent, flags), program);
        EXPECT_EQ(run.contains("gflops"), run.contains("blas"));
        EXPECT_NE(run.contains("gflops"), run.contains("gb_per_second"));
      }
    }
  }
};

TEST_F(BenchCommand, AnyPartOfTheDataMayBeSent) { expect_correct_answers("yoke", "--clients 1 --threads 3"); }

TEST_F(BenchCommand, CublasGivesTheSameOnTheEmulation) {
  if (!std::filesystem::exists(YOKE_LIBRARIES "/emulated")) GTEST_SKIP() << "this build has no cuBLAS";
  expect_correct_answers("yoke_emulated", "--clients 3 --device cuda:0");
}

TEST_F(BenchCommand, OnOneCoreOffloadsOverlapAndKernelsDoNot) {
  for (const char* kind : {"", "--processes", "--pinning compact"}) {
    const nlohmann::json run = figures(fmt::format("sgemm --clients 5 --threads 1 {}", kind));
    EXPECT_THAT(run.at("blas").get<std::string>(), ::testing::StartsWith("OpenBLAS 0."));
    EXPECT_GT(run.at("concurrency"), run.at("kernel_concurrency"));
    EXPECT_LE(run.at("concurrency"), 1 + 1e-9);
  }
}

TEST_F(BenchCommand, ProcessesAreAServersClients) {
  const ServerProcess server(*this, "server");
  EXPECT_EQ(figures("sgemm --size 64 --processes --clients 3 --device " + server.tcp_address).at("clients"), 3);
  EXPECT_TRUE(server.becomes_idle());
}

TEST_F(BenchCommand, AClientsFailureEndsTheRun) {
  for (const char* kind : {"", "--processes"}) {
    expect_failure(fmt::format("yoke bench sgemm --clients 8 --memory 10M --seconds 600 {}", kind), 1, "10 MiB");
  }
  expect_failure("yoke bench sgemm --processes --device unix:absent", 1, "unix:absent");
}

}  // namespace
}  // namespace yoke::testing
