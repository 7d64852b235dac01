// Tests `yoke check` on cores, on servers and on the emulated GPU, and that planted faults make it fail.

#include <nlohmann/json.hpp>

#include "server_process.hpp"

namespace yoke::testing {
namespace {

class CheckCommand : public ::testing::Test, public Shell {
 protected:
  /// Returns the checks of a device in a JSON report that have the given result.
  static std::vector<std::string> checks_with(const std::string& report, std::size_t device, std::string_view result) {
    const nlohmann::json parsed = nlohmann::json::parse(report);
    std::vector<std::string> names;
    for (const nlohmann::json& row : parsed["devices"].at(device)["checks"]) {
      if (row["result"] == result) names.push_back(row["check"]);
    }
    return names;
  }

  static constexpr std::size_t check_count = 16;
};

TEST_F(CheckCommand, PassesOnCoresAndPrintsAShortReport) {
  const std::string report = output_of("yoke check --seconds 3 --device cpu");
  EXPECT_THAT(report, ::testing::AllOf(::testing::StartsWith("yoke 0."), ::testing::EndsWith("All answers agree.\n")));
  EXPECT_THAT(report, ::testing::ContainsRegex("align, short pairs +ok +[2-5] "));
  EXPECT_LT(std::ranges::count(report, '\n'), 25);
}

TEST_F(CheckCommand, ChecksAServerAloneAndBesideCores) {
  const ServerProcess server(*this, "cores", "");
  const std::string report = output_of("yoke check --seconds 0.01 --json --device cpu --device " + server.unix_address);
  EXPECT_EQ(checks_with(report, 1, "ok").size(), check_count);
  EXPECT_THAT(checks_with(report, 2, "skipped"),
              ::testing::AllOf(::testing::SizeIs(5), ::testing::Each(::testing::StartsWith("npb"))));
}

class CheckOfAGpu : public CheckCommand {
 protected:
  void SetUp() override {
    if (YOKE_HAS_CUDA == 0) GTEST_SKIP() << "this build has no CUDA";
  }

  const std::string command = "yoke_emulated check --seconds 0.01 --json --device cuda:1";
};

TEST_F(CheckOfAGpu, Passes) { EXPECT_EQ(checks_with(output_of(command), 0, "ok").size(), check_count); }

TEST_F(CheckOfAGpu, FailsForEveryToolIfTheKernelsDoNothing) {
  const ProcessResult checked = run("YOKE_EMULATED_KERNELS=skip " + command);
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.errors, ::testing::HasSubstr("15 of the checks failed"));
  EXPECT_THAT(checks_with(checked.output, 0, "ok"), ::testing::ElementsAre("transfers"));
  EXPECT_THAT(checked.output, ::testing::HasSubstr("is 0, but should be 185"));
}

TEST_F(CheckOfAGpu, FailsIfAServersGpuIsWrong) {
  const ServerProcess server(*this, "gpu", "--device cuda:0", "env YOKE_EMULATED_KERNELS=skip yoke_emulated");
  const ProcessResult checked = run("yoke check --seconds 0.01 --json --device " + server.unix_address);
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(checks_with(checked.output, 0, "FAILED").size(), 10);
}

TEST_F(CheckOfAGpu, ReportsAGpuThatIsLost) {
  const ProcessResult checked = run("YOKE_EMULATED_FAULT=cudaLaunchKernel " + command);
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.output, ::testing::HasSubstr("cuda:1 is lost"));
}

}  // namespace
}  // namespace yoke::testing
