// Tests the `cuda::Context` that a GPU kernel receives.

#include <atomic>
#include <cfenv>
#include <mutex>
#include <set>

#include "cuda/gpu_test.hpp"
#include "cuda/launches.hpp"

namespace yoke::testing {
namespace {

using GpuContext = GpuTest;

TEST_F(GpuContext, ATaskEndsWithWhatItHasEnqueuedOnTheNativeStream) {
  const auto set_and_copy = [](cuda::Context& context, std::span<int> result) {
    std::byte* scratch = context.scratch().data();
    cuda::check(cudaMemsetAsync(scratch, 1, 8, context.stream()), "cudaMemsetAsync");
    cuda::check(cudaMemcpyAsync(&result[1], scratch, 8, cudaMemcpyDeviceToDevice, context.stream()), "cudaMemcpyAsync");
  };
  EXPECT_THAT(run_on_gpu({.scratch_bytes = 8, .result_size = 4}, set_and_copy),
              ElementsAre(0, 0x01010101, 0x01010101, 0));
}

TEST_F(GpuContext, ScratchIsAsPlannedForOneThreadAndAligned) {
  run_on_gpu({.max_threads = any_threads, .scratch_bytes = 1000, .scratch_bytes_per_thread = 24},
             [](cuda::Context& context, std::span<int> /*result*/) {
               EXPECT_EQ(context.scratch().size(), 1024);
               EXPECT_EQ(reinterpret_cast<std::uintptr_t>(context.scratch().data()) % 256, 0);
               EXPECT_GT(context.multiprocessors(), 0);
             });
}

TEST_F(GpuContext, ReadsAndZeroingFollowEarlierKernels) {
  const auto body = [](cuda::Context& context, std::span<int> result) {
    launches::fill(context, 7, result);
    EXPECT_EQ(context.read(&result[2]), 7);
    launches::increment(context, result);
    context.zero(&result[1], 1);
  };
  EXPECT_THAT(run_on_gpu({.result_size = 3}, body), ElementsAre(8, 0, 8));
}

TEST_F(GpuContext, CheckNamesTheCallAndTellsAShortageFromOtherErrors) {
  EXPECT_THAT([] { cuda::check(cudaErrorMemoryAllocation, "cudaMalloc"); },
              throws<OutOfMemory>("cudaMalloc failed: out of memory"));
  EXPECT_THAT([] { cuda::check(cudaErrorLaunchFailure, "my kernel"); },
              throws<TaskFailed>("my kernel failed: unspecified launch failure"));
}

TEST_F(GpuContext, AFloatingPointModeEndsWithItsTask) {
  const Device device = open_gpu_for({}, [](cuda::Context& /*context*/, std::span<int> /*result*/) {
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    std::fesetround(FE_UPWARD);
  });
  for (int task = 0; task < 2; ++task) device.submit(custom_kernel).wait();
}

TEST_F(GpuContext, TasksThatRunAtOnceHaveStreamsOfTheirOwn) {
  constexpr unsigned count = 5;
  std::mutex mutex;
  std::set<cudaStream_t> streams;
  const Gate gate;
  const auto body = [&](cuda::Context& context, std::span<int> result) {
    launches::increment(context, result);
    pass_through(gate.id());
    const std::scoped_lock guard(mutex);
    streams.insert(context.stream());
  };
  const Device device = open_gpu_for({.result_size = 2}, body, {.threads = count});
  std::vector<Future<std::vector<int>>> results;
  results.reserve(count);
  for (unsigned task = 0; task < count; ++task) results.push_back(device.submit(custom_kernel));
  gate.await_arrivals(count);
  gate.open();

  for (auto& result : results) EXPECT_THAT(result.get(), ElementsAre(1, 1));
  EXPECT_THAT(streams, AllOf(SizeIs(count), Each(Ne(nullptr))));
}

TEST_F(GpuContext, CancellingReachesDeviceCodeAndSparesTheNextTask) {
  void* pinned = nullptr;
  ASSERT_EQ(cudaHostAlloc(&pinned, sizeof(unsigned), cudaHostAllocMapped), cudaSuccess);
  const std::unique_ptr<void, decltype(&cudaFreeHost)> owner(pinned, cudaFreeHost);
  auto* started = new (pinned) unsigned(0);
  const Device device = open_gpu_for({.result_size = 1}, [&](cuda::Context& context, std::span<int> result) {
    if (*started == 0) {
      launches::await_stop(context, started);
    } else {
      EXPECT_EQ(*context.stop_flag(), 0);
    }
    context.read(result.data());
    context.throw_if_cancelled();
  });

  // Make no CUDA call until the cancellation. In the emulation, that call would wait for the running kernel.
  const Event running = device.submit(custom_kernel);
  EXPECT_TRUE(eventually([&] { return std::atomic_ref(*started) == 1; }));
  EXPECT_FALSE(running.cancel());

  EXPECT_THAT(waiting_for(running), throws<Cancelled>("test.own", "while running"));
  EXPECT_NO_THROW(device.submit(custom_kernel).wait());
}

}  // namespace
}  // namespace yoke::testing
