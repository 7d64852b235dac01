// Tests the memory budget: when a task or allocation waits for memory, and when it fails at once.

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryDevice, TwoHundredTasksOf48MiBAllFinishWithin64MiB) {
  const Device small = open_device({.memory_bytes = 64 * mib});
  std::vector<Future<std::vector<std::size_t>>> in_use;
  const int tasks = sanitized ? 20 : 200;
  in_use.reserve(tasks);
  for (int i = 0; i < tasks; ++i) in_use.push_back(small.submit(test_kernels::use_scratch, 48 * mib));

  for (auto& bytes : in_use) EXPECT_THAT(bytes.get(), ElementsAre(48 * mib));
  EXPECT_THAT(small.status().memory_peak_bytes, AllOf(::testing::Ge(48 * mib), ::testing::Le(64 * mib)));
  EXPECT_EQ(small.status().memory_used_bytes, 0);
}

TEST_P(EveryDevice, ATaskOf65MiBFailsAtOnceNamingBothSizes) {
  const Device small = open_device({.memory_bytes = 64 * mib});
  const Gate gate;
  const Event held = occupy(small, gate);

  EXPECT_THAT(waiting_for(small.submit(test_kernels::use_scratch, 65 * mib)),
              throws<OutOfMemory>("test.use_scratch", "65 MiB", "64 MiB"));
  EXPECT_FALSE(held.ready());
}

TEST_P(EveryDevice, ARequestThatFitsOnlyIfABufferIsDroppedFailsAtOnce) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  Buffer<char> resident = small.allocate<char>(40 * kib);
  const Gate gate;
  const Event held = occupy(small, gate);

  const auto names_the_sizes = throws<OutOfMemory>("30 KiB", "64 KiB", "40 KiB");
  EXPECT_THAT(waiting_for(small.submit(test_kernels::hold_scratch, gate.id(), 30 * kib)), names_the_sizes);
  EXPECT_THAT([&] { return small.allocate<char>(30 * kib); }, names_the_sizes);
  EXPECT_FALSE(held.ready());

  gate.open();
  resident = {};
  EXPECT_NO_THROW(small.submit(test_kernels::hold_scratch, gate.id(), 64 * kib).wait());
}

TEST_P(EveryDevice, InputsAndResultsCountTowardsTheBudget) {
  const Device small = open_device({.memory_bytes = 8 * kib});
  EXPECT_NO_THROW(small.submit(test_kernels::keep_positive, std::vector<int>(kib)).wait());
  EXPECT_THROW(small.submit(test_kernels::keep_positive, std::vector<int>(kib + 1)).wait(), OutOfMemory);
}

TEST_P(EveryDevice, ABufferAsLargeAsTheBudgetCanBeWrittenAndRead) {
  const Device small = open_device({.memory_bytes = 4 * kib});
  const Buffer<int> buffer = small.allocate<int>(kib);
  small.write(std::vector(kib, 1), buffer);
  EXPECT_THAT(small.download(buffer).get(), Each(1));
}

TEST_P(EveryDevice, SizesThatOverflowAreTooLargeForAnyBudget) {
  for (const std::size_t budget : {mib, SIZE_MAX}) {
    SCOPED_TRACE(budget);
    const Device any = open_device({.memory_bytes = budget});
    EXPECT_THROW(std::ignore = any.allocate<int>(SIZE_MAX / 4 + 2), OutOfMemory);
    EXPECT_THROW(any.submit(test_kernels::leave_result, SIZE_MAX / 4 + 2).wait(), OutOfMemory);
    EXPECT_THROW(any.submit(test_kernels::use_scratch, SIZE_MAX).wait(), OutOfMemory);
    EXPECT_EQ(any.status().memory_used_bytes, 0);
  }
}

TEST_P(EveryParallelDevice, ASmallerTaskOvertakesOneThatWaitsForMemory) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  const Gate gate;
  small.submit(test_kernels::hold_scratch, gate.id(), 40 * kib);
  gate.await_arrivals();
  const Event large = small.submit(test_kernels::use_scratch, 40 * kib);
  small.submit(test_kernels::use_scratch, 20 * kib).wait();

  EXPECT_FALSE(large.ready());
  gate.open();
  EXPECT_NO_THROW(large.wait());
}

TEST_P(EveryDevice, ATaskReservesNothingUntilItsDependenciesComplete) {
  const Gate gate;
  stream.submit(test_kernels::hold, gate.id());
  stream.submit(test_kernels::use_scratch, mib);
  gate.await_arrivals();
  EXPECT_EQ(device.status().memory_used_bytes, 0);
}

TEST_P(EveryDevice, AllocateWaitsForRunningTasksToFreeMemory) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  const Gate gate;
  small.submit(test_kernels::hold_scratch, gate.id(), 40 * kib);
  gate.await_arrivals();

  const BlockingCall allocator([&] { std::ignore = small.allocate<char>(40 * kib); });
  EXPECT_TRUE(allocator.blocks());
  gate.open();
}

// A dropped buffer is freed once its tasks have run, without any action by the client, so it is safe to wait for it.

TEST_P(EveryDevice, AllocateWaitsForADroppedBufferWhoseTaskAwaitsAnotherDevice) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  const Gate gate;
  small.submit(test_kernels::increment(small.allocate<int>(10 * kib)).after(occupy(device, gate)));

  const BlockingCall allocator([&] { std::ignore = small.allocate<char>(40 * kib); });
  EXPECT_TRUE(allocator.blocks());
  gate.open();
}

TEST_P(EveryDevice, ATaskWaitsForADroppedBufferWhoseTaskAwaitsAnotherDevice) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  const Gate gate;
  small.submit(test_kernels::increment(small.allocate<int>(10 * kib)).after(occupy(device, gate)));
  const Event large = small.submit(test_kernels::use_scratch, 40 * kib);
  EXPECT_EQ(small.status().queued, 2);
  gate.open();

  EXPECT_NO_THROW(large.wait());
}

TEST_P(EveryDevice, ATaskWaitsForADroppedBufferWhoseTaskAwaitsAnEventOfTheSameDevice) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  const Gate gate;
  const Event held = occupy(small, gate);
  Task<void> user = test_kernels::increment(small.allocate<int>(10 * kib)).after(held);
  const Event large = small.submit(test_kernels::use_scratch(40 * kib).after(held));
  small.submit(std::move(user));
  EXPECT_EQ(small.status().queued, 2);
  gate.open();

  EXPECT_NO_THROW(large.wait());
}

TEST_P(EveryDevice, ATaskFailsRatherThanWaitForMemoryThatItsOwnDependantHolds) {
  const Device small = open_device({.memory_bytes = 64 * kib});
  const Gate gate;
  const Event large = small.submit(test_kernels::use_scratch(40 * kib).after(occupy(small, gate)));
  const Event on_other_device = device.submit(test_kernels::nothing().after(large));
  small.submit(test_kernels::increment(small.allocate<int>(10 * kib)).after(on_other_device));
  gate.open();

  EXPECT_THAT(waiting_for(large), throws<OutOfMemory>("40 KiB", "64 KiB"));
}

}  // namespace
}  // namespace yoke::testing
