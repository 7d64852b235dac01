// Tests listing and opening GPUs, and the errors for missing or unusable ones.

#include <thread>

#include "cuda/emulated/machine_checks.hpp"

namespace yoke::testing {
namespace {

auto opening(std::string spec) {
  return [spec = std::move(spec)] { open(spec, {.threads = 1}); };
}

void use_in_every_way(const Device& device) {
  const Buffer<int> buffer = device.upload(std::vector{1});
  device.run(test_kernels::add(std::vector{2}, buffer));
  device.copy(buffer, device.allocate<int>(1));
  EXPECT_THAT(device.download(buffer).get(), ElementsAre(3));
}

TEST(OpeningAGpu, ListsOnlyRecentOnesAndOpensNoContextForThat) {
  EXPECT_THAT(local_devices(), ElementsAre("cpu", "cuda:0", "cuda:1"));
  EXPECT_EQ(emulation::census().cards_used, 0);
}

TEST(OpeningAGpu, NeedsADriver) {
  emulation::reset({.driver_version = 0});
  EXPECT_THAT(opening("cuda:0"), throws<IoError>("cuda:0: this machine has no NVIDIA driver"));
  EXPECT_THAT(local_devices(), ElementsAre("cpu"));
}

TEST(OpeningAGpu, NeedsARecentDriver) {
  emulation::reset({.driver_version = 11'040});
  const std::string built_with = "built with " + std::to_string(CUDART_VERSION / 1000) + ".";
  EXPECT_THAT(opening("cuda"), throws<IoError>("driver is for CUDA 11.4", built_with, "update the driver"));
  EXPECT_THAT(local_devices(), ElementsAre("cpu"));
}

TEST(OpeningAGpu, RefusesAnOldOne) {
  EXPECT_THAT(opening("cuda:2"), throws<IoError>("cuda:2", "compute capability 7.0", "7.5 or later"));
  EXPECT_EQ(emulation::census().cards_used, 0);
}

TEST(OpeningAGpu, NeedsMemoryPools) {
  emulation::reset({.has_memory_pools = false});
  EXPECT_THAT(opening("cuda:0"), throws<IoError>("cuda:0", "no stream-ordered memory pools", "virtual GPU"));
  EXPECT_THAT(local_devices(), ElementsAre("cpu"));
}

TEST(OpeningAGpu, NeedsCodeThatItCanRun) {
  emulation::reset({.capabilities = {86, 121, 70}});
  emulation::plant({"cudaFuncGetAttributes", 0, cudaErrorNoKernelImageForDevice, false});
  EXPECT_THAT(opening("cuda:0"), throws<IoError>("code for sm_75, sm_80, sm_90", "-DCMAKE_CUDA_ARCHITECTURES=86"));
  emulation::plant({"cudaFuncGetAttributes", 0, cudaErrorUnsupportedPtxVersion, false});
  EXPECT_THAT(opening("cuda:1"), throws<IoError>("PTX", "update the driver", "-DCMAKE_CUDA_ARCHITECTURES=121"));
}

TEST(OpeningAGpu, SaysHowManyThereAre) {
  EXPECT_THAT(opening("cuda:3"), throws<IoError>("cuda:3", "sees 3 GPUs", "CUDA_VISIBLE_DEVICES"));
  EXPECT_THAT(opening("cuda:4294967295"), throws<IoError>("sees 3 GPUs"));
  emulation::plant({"cudaGetDeviceCount", 0, cudaErrorNoDevice});
  EXPECT_THAT(opening("cuda:0"), throws<IoError>("sees 0 GPUs"));
}

TEST(OpeningAGpu, SuspectsAForkIfCudaCannotStart) {
  emulation::plant({"cudaGetDeviceCount", 0, cudaErrorInitializationError});
  EXPECT_THAT(opening("cuda:0"), throws<IoError>("cannot start", "fork"));
}

TEST(OpeningAGpu, RefusesAMalformedSpec) {
  for (const char* spec : {"cuda:", "cuda:x", "cuda:-1", "cuda:0,1", "cuda:0 ", "cuda:4294967296"}) {
    EXPECT_THAT(opening(spec), throws<InvalidArgument>(spec, "is not a GPU's number", "as in cuda:0"));
  }
  EXPECT_THAT(opening("cuda0"), throws<InvalidArgument>(R"(no device "cuda0")", "cuda:0"));
}

TEST(OpeningAGpu, GivesAtMost128Streams) { EXPECT_EQ(open_gpu({.threads = 129}).info().threads, 128); }

TEST(OpeningAGpu, LeaksNothingWhicheverStepFails) {
  for (const bool fatal : {false, true}) {
    std::size_t passing = 0;
    for (;; ++passing) {
      emulation::reset();
      emulation::plant({.calls_to_pass = passing, .fatal = fatal});
      try {
        const Device device = open("cuda:0", {.threads = 1});
        EXPECT_EQ(emulation::census().struck_call, "");
        emulation::reset();
        break;
      } catch (const IoError& error) {
        EXPECT_THAT(error.what(), HasSubstr("cuda:0: " + emulation::census().struck_call + " failed"));
        ASSERT_EQ(emulation::census().handles, 0) << error.what();
      }
    }
    EXPECT_GT(passing, 10);
  }
}

TEST(OpeningAGpu, OpensAContextOnThatGpuAlone) {
  use_in_every_way(open_gpu({}, "cuda:1"));
  EXPECT_EQ(emulation::census().cards_used, 0b10);
}

TEST(OpeningAGpu, LeavesTheCallersCurrentDeviceAlone) {
  const std::jthread caller([] {
    ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
    use_in_every_way(open_gpu());
    int current = -1;
    EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
    EXPECT_EQ(current, 1);
  });
}

}  // namespace
}  // namespace yoke::testing
