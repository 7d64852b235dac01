// Tests the command with GPUs. `yoke_emulated` is the same program, built on the CUDA emulation.

#include <unistd.h>

#include "align_runs.hpp"
#include "mpirun.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

constexpr bool built_with_cuda = YOKE_HAS_CUDA != 0;

TEST(WithoutAGpu, CudaIsRefusedAndNothingRunsInItsPlace) {
  const Shell shell;
  shell.folder.write("a.fa", ">a\nACGT\n");
  std::string cause = access("/proc/driver/nvidia", F_OK) == 0 ? "" : "this machine has no NVIDIA driver";
  if (!built_with_cuda) cause = "this yoke was built without CUDA";
  for (const char* command : {"align a.fa a.fa -o out.tsv", "align a.fa a.fa --device cpu", "serve --listen unix:s"}) {
    const ProcessResult finished = shell.run(fmt::format("CUDA_VISIBLE_DEVICES= yoke {} --device cuda:0", command));
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(finished.output, "");
    EXPECT_THAT(finished.errors, ::testing::HasSubstr("cuda:0: " + cause));
  }
  EXPECT_THAT(shell.files(), ::testing::ElementsAre("a.fa"));
  EXPECT_EQ(parse_table(shell.output_of("CUDA_VISIBLE_DEVICES= yoke devices")).size(), 1);
}

class EmulatedGpu : public AlignRuns {
 protected:
  void SetUp() override {
    if (!built_with_cuda) GTEST_SKIP() << "this build has no CUDA";
    output_of("head -48 database.fa > small.fa; head -8 queries.fa > few.fa");
  }

  static constexpr std::string_view small_search = "yoke align few.fa small.fa --top 6 -q";

  static std::string emulated(std::string_view devices) {
    return on(devices, "yoke_emulated" + std::string(small_search.substr(4)));
  }
};

TEST_F(EmulatedGpu, DevicesListsTheGpusThatAreRecentEnough) {
  std::vector<std::string> listed;
  for (const TableRow& row : parse_table(output_of("yoke_emulated devices"))) {
    listed.push_back(row.at("name") + " is " + row.at("kind"));
  }
  EXPECT_THAT(listed, ::testing::ElementsAre("cpu is cpu", "cuda:0 is cuda", "cuda:1 is cuda"));
}

TEST_F(EmulatedGpu, AlignsAloneAndInPools) {
  for (const char* devices : {"cuda:0", "cuda:0 --device cpu", "cuda:0@2 --device cuda:1 --memory 200K"}) {
    expect_local_output(run(emulated(devices)), small_search);
  }
}

TEST_F(EmulatedGpu, AClientWithoutADriverUsesAServersGpu) {
  const ServerProcess server(*this, "gpu", "--device cuda:0", "yoke_emulated");
  for (const std::string& address : server.addresses())
    expect_local_output(run(on(address, small_search)), small_search);
  EXPECT_EQ(parse_table(output_of("yoke devices --device " + server.unix_address)).at(0).at("kind"), "cuda");
  EXPECT_TRUE(server.becomes_idle());
}

TEST_F(EmulatedGpu, EachRankContributesAGpu) {
  if (!has_mpirun) GTEST_SKIP() << "this build has no MPI";
  expect_local_output(run(mpirun(2, emulated("cuda"))), small_search);
  std::set<std::string> gpus;
  for (const TableRow& row : parse_table(output_of(mpirun(2, "yoke_emulated devices --device cuda")))) {
    gpus.insert(row.at("name"));
  }
  EXPECT_EQ(gpus.size(), 2);
}

TEST_F(EmulatedGpu, ALostGpuFailsTheRunUnlessAnotherDeviceIsLeft) {
  const std::string fault = "YOKE_EMULATED_FAULT=cudaLaunchKernel ";
  expect_failure(fault + emulated("cuda:0"), 1, "cuda:0 is lost");
  const ProcessResult rescued = run(fault + emulated("cuda:0@100 --device cpu@1"));
  expect_local_output(rescued, small_search);
  EXPECT_THAT(rescued.errors, ::testing::HasSubstr("cuda:0 was lost on the way"));
}

/// The kernels are skipped, so the verification fails.
TEST_F(EmulatedGpu, LuTakesAFewLaunchesForEachStep) {
  const ProcessResult counted =
      run("YOKE_EMULATED_KERNELS=skip YOKE_EMULATED_CENSUS=1 yoke_emulated npb lu --class A --device cuda:0");
  const std::size_t start = counted.errors.find("emulated CUDA: ");
  ASSERT_NE(start, std::string::npos);
  EXPECT_THAT(std::stoi(counted.errors.substr(start + 15)), ::testing::AllOf(::testing::Gt(1000), ::testing::Lt(3000)));
}

TEST_F(EmulatedGpu, AServerExitsWhenItsLastDeviceIsLost) {
  ServerProcess server(*this, "gpu", "--device cuda:0", "env YOKE_EMULATED_FAULT=cudaLaunchKernel yoke_emulated");
  expect_failure(on(server.unix_address, small_search), 1, "is lost");
  const ProcessResult ended = server.job.finish();
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.errors, ::testing::HasSubstr("no device is left to serve"));
}

}  // namespace
}  // namespace yoke::testing
