// Tests a GPU device's memory budget against what the emulated GPU has really allocated.

#include "cuda/emulated/machine_checks.hpp"

namespace yoke::testing {
namespace {

TEST(GpuBudget, IsAtMostSevenEighthsOfWhatIsFree) {
  emulation::reset({.stolen_bytes = emulation::card_bytes - 80 * mib});
  EXPECT_EQ(open_gpu().info().memory_bytes, 70 * mib);
  EXPECT_EQ(open_gpu({.memory_bytes = 75 * mib}).info().memory_bytes, 70 * mib);
  EXPECT_EQ(open_gpu({.memory_bytes = 60 * mib}).info().memory_bytes, 60 * mib);
}

TEST(GpuBudget, IsNeverExceededAsMemoryMovesBetweenBuffersAndTasks) {
  for (const emulation::Pace pace : {emulation::Pace::late, emulation::Pace::early, emulation::Pace::mixed}) {
    emulation::reset({.pace = pace});
    const Device device = open_gpu({.threads = 4, .memory_bytes = 64 * kib});
    for (int round = 0; round < 100; ++round) {
      // The first follower is granted its memory in the same scheduling pass that frees the buffer.
      const Event user = device.submit(test_kernels::increment, device.allocate<int>(10 * kib));
      const std::array followers{Event(device.submit(test_kernels::use_scratch(40 * kib).after(user))),
                                 Event(device.submit(test_kernels::keep_positive(counting(5 * kib)).after(user)))};
      for (const Event& follower : followers) follower.wait();
    }
    EXPECT_THAT(emulation::census().peak_device_bytes, AllOf(::testing::Ge(40 * kib), ::testing::Le(64 * kib)));
  }
}

TEST(GpuBudget, AllMemoryAndHandlesAreFreedOnClosing) {
  {
    const Device device = open_gpu();
    const Buffer<int> resident = device.upload(counting(kib));
    device.submit(test_kernels::add, counting(kib), resident);
    device.submit(test_kernels::fail_on, counting(kib), device.allocate<int>(kib));
    EXPECT_GE(emulation::census().device_bytes, 4 * kib);
    EXPECT_GT(emulation::census().handles, 0);
  }
  EXPECT_EQ(emulation::census().device_bytes, 0);
  EXPECT_EQ(emulation::census().handles, 0);
}

TEST(GpuBudget, MemoryTakenByAnotherProgramGivesAnErrorWithAdvice) {
  const Device device = open_gpu({.memory_bytes = 64 * mib});
  emulation::reset({.stolen_bytes = emulation::card_bytes - mib});
  const auto advises = throws<OutOfMemory>("no room for 2 MiB", "budget of 64 MiB", "give the device less memory");
  EXPECT_THAT([&] { return device.allocate<char>(2 * mib); }, advises);
  EXPECT_THAT(waiting_for(device.submit(test_kernels::use_scratch, 2 * mib)), advises);
  EXPECT_EQ(device.status().memory_used_bytes, 0);

  emulation::reset();
  EXPECT_NO_THROW(device.submit(test_kernels::use_scratch, 2 * mib).wait());
}

}  // namespace
}  // namespace yoke::testing
