// Tests how long buffers, borrowed memory and devices stay alive when their handles are dropped.

#include <optional>

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryDevice, ADroppedFutureCancelsNothingAndFreesNothingInUse) {
  const Buffer<int> sum = device.allocate<int>(1000);
  const Gate gate;
  stream.submit(test_kernels::hold_then_read, gate.id(), std::vector(1000, 1));
  stream.submit(test_kernels::add, device.upload(std::vector(1000, 2)), sum);
  stream.submit(test_kernels::add, std::vector(1000, 3), sum);
  const Buffer<int> reusing_memory = device.upload(std::vector(1000, -1));
  gate.open();

  EXPECT_THAT(stream.download(sum).get(), Each(5));
}

TEST_P(EveryDevice, ABufferIsFreedAfterItsLastHandleAndTask) {
  const Gate gate;
  const Event user = device.submit(test_kernels::hold_then_fill, gate.id(), 1, device.allocate<int>(kib));
  EXPECT_EQ(device.status().memory_used_bytes, 4 * kib);
  gate.open();
  user.wait();
  EXPECT_EQ(device.status().memory_used_bytes, 0);
}

TEST_P(EveryDevice, ABorrowedGuardWaitsForTheTaskThatReadsIt) {
  std::vector lent{1, 2};
  std::optional<Borrowed<int>> borrowed(std::in_place, lent);
  const Gate gate;
  auto read = device.submit(test_kernels::hold_then_read, gate.id(), *borrowed);
  gate.await_arrivals();

  const BlockingCall owner([&] {
    borrowed.reset();
    lent.assign(2, 0);
  });
  EXPECT_TRUE(owner.blocks());
  gate.open();
  EXPECT_THAT(read.get(), ElementsAre(1, 2));
}

TEST_P(EveryDevice, ABorrowedGuardIsFreedByTasksThatNeverRun) {
  const std::vector lent{1, 2};
  const Buffer<int> buffer = device.allocate<int>(2);
  std::optional<Borrowed<int>> borrowed(std::in_place, lent);
  stream.submit(test_kernels::fail);
  const Event skipped = stream.submit(test_kernels::keep_positive, *borrowed);
  EXPECT_THROW(skipped.wait(), TaskFailed);

  const Gate gate;
  const Event held = occupy(device, gate);
  const Event refused = device.submit(test_kernels::add, *borrowed, buffer.slice(0, 1));
  const Event cancelled = device.submit(test_kernels::add(*borrowed, buffer).after(held));
  cancelled.cancel();
  borrowed.reset();
  EXPECT_FALSE(held.ready());
}

TEST_P(EveryDevice, AStreamOrBufferKeepsItsDeviceOpen) {
  EXPECT_THAT(open_device().stream().submit(test_kernels::keep_positive, std::vector{1}).get(), ElementsAre(1));

  const Buffer<int> far = open_device().upload(std::vector{2});
  const Buffer<int> near = device.allocate<int>(1);
  stream.copy(far, near);
  EXPECT_THAT(stream.download(near).get(), ElementsAre(2));
}

TEST_P(EveryDevice, ClosingRunsAllTasksAndTheirEventsOutliveIt) {
  std::optional<Device> closing = open_device();
  const Gate gate;
  const Event elsewhere = occupy(device, gate);
  auto result = closing->submit(test_kernels::keep_positive(std::vector{3}).after(elsewhere));

  BlockingCall close([&] { closing.reset(); });
  EXPECT_TRUE(close.blocks());
  gate.open();
  close.join();

  EXPECT_TRUE(result.ready());
  EXPECT_FALSE(result.cancel());
  EXPECT_THAT(result.get(), ElementsAre(3));
}

}  // namespace
}  // namespace yoke::testing
