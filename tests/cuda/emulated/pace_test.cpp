// Tests that depend on when streams execute their work. The emulation can run it as early or as late as possible.

#include <atomic>

#include "cuda/emulated/machine_checks.hpp"
#include "cuda/launches.hpp"

namespace yoke::testing {
namespace {

using emulation::Pace;

INSTANTIATE_TEST_SUITE_P(Late, GpuCopies, ::testing::Values([] { emulation::reset({.pace = Pace::late}); }));
INSTANTIATE_TEST_SUITE_P(Early, GpuCopies, ::testing::Values([] { emulation::reset({.pace = Pace::early}); }));

class LateStreams : public ::testing::Test {
 protected:
  LateStreams() { emulation::reset({.pace = Pace::late}); }
};

TEST_F(LateStreams, WhatATaskHasEnqueuedEndsWithItEvenIfItThrows) {
  constexpr Kernel<bool> count_then_throw{"test.count_then_throw"};
  int count = 0;  // emulated device code can reach any memory
  DeviceOptions options{.threads = 1};
  options.kernels.add(count_then_throw, {.cuda = [&](cuda::Context& context, bool throwing) {
                        const int before = count;
                        launches::increment(context, {&count, 1});
                        EXPECT_EQ(count, before);
                        if (throwing) throw std::runtime_error("on purpose");
                      }});
  const Device device = open("cuda:0", options);

  device.submit(count_then_throw, false).wait();
  EXPECT_EQ(count, 1);
  EXPECT_THAT(waiting_for(device.submit(count_then_throw, true)), throws<TaskFailed>("on purpose"));
  EXPECT_EQ(count, 2);
}

TEST_F(LateStreams, ATaskThatThrowsAsksItsDeviceCodeToStop) {
  int flag = 0;
  const auto read_flag_then_throw = [&](cuda::Context& context, std::span<int> /*result*/) {
    launches::add(context, {reinterpret_cast<const int*>(const_cast<const unsigned*>(context.stop_flag())), 1},
                  {&flag, 1});
    throw std::runtime_error("on purpose");
  };
  EXPECT_THROW(run_on_gpu({}, read_flag_then_throw), TaskFailed);
  EXPECT_NE(flag, 0);
}

// While the emulation runs the first task's kernel, the second task is blocked in its first CUDA call.
TEST_F(LateStreams, ACancellationJustAfterTheLaunchStillSetsTheStopFlag) {
  unsigned started = 0;
  const auto body = [&](cuda::Context& context, std::span<int> /*result*/) {
    if (started == 0) return launches::await_stop(context, &started);
    EXPECT_NE(std::atomic_ref(const_cast<unsigned&>(*context.stop_flag())).load(), 0);
    context.throw_if_cancelled();
  };
  const Device device = open_gpu_for({}, body, {.threads = 2});
  const Event first = device.submit(custom_kernel);
  EXPECT_TRUE(eventually([&] { return std::atomic_ref(started) == 1; }));
  const Event second = device.submit(custom_kernel);
  EXPECT_EQ(device.status().running, 2);
  second.cancel();
  first.cancel();
  EXPECT_THAT(waiting_for(second), throws<Cancelled>("while running"));
}

TEST_F(LateStreams, IndependentTasksHaveKernelsUnderWayTogether) {
  const Gate gate;
  const auto launch_then_hold = [&](cuda::Context& context, std::span<int> result) {
    launches::increment(context, result);
    pass_through(gate.id());
  };
  const Device device = open_gpu_for({.result_size = 1}, launch_then_hold, {.threads = 4});
  for (int task = 0; task < 4; ++task) device.submit(custom_kernel);
  gate.await_arrivals(4);
  EXPECT_EQ(emulation::census().peak_busy_streams, 4);
  gate.open();
}

// The stream runs nothing until the gate opens, so by the GPU's events the kernel cannot have started before that.
TEST_F(LateStreams, AKernelsTimeIsByTheGpusClockAndNotTheWorkers) {
  const Device device = open_gpu();
  const Gate gate;
  const Event held = occupy(device, gate);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // makes the worker's own timing much longer
  const auto opened = std::chrono::steady_clock::now();
  gate.open();
  held.wait();
  EXPECT_LE(held.times().running, std::chrono::steady_clock::now() - opened);
}

TEST_F(LateStreams, OnlyWhatIsKeptOfAResultComesBack) {
  constexpr Kernel<Result<int>> keep_three{"test.keep_three"};
  DeviceOptions options{.threads = 1};
  options.kernels.add(keep_three, {.plan = [] { return Plan{.result_size = mib}; },
                                   .cuda = [](cuda::Context&, Result<int> result) { result.shrink(3); }});
  EXPECT_THAT(open("cuda:0", options).submit(keep_three).get(), ElementsAre(0, 0, 0));
  EXPECT_EQ(emulation::census().bytes_to_host, 3 * sizeof(int));
}

}  // namespace
}  // namespace yoke::testing
