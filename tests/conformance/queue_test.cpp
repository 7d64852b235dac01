// Tests the limits on the tasks and host data in a device's queue.

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

/// Returns a task that is sent with `bytes` of host data.
Task<std::vector<int>> task_with_host_bytes(std::size_t bytes) {
  return test_kernels::keep_positive(std::vector<int>(bytes / sizeof(int)));
}

TEST_P(EveryDevice, TrySubmitRefusesAtTheTaskLimit) {
  const Device bounded = open_device({.queue_tasks = 3});
  const Buffer<int> counter = bounded.allocate<int>(1);
  const Task<void> task = test_kernels::increment(counter);
  const Gate gate;
  occupy(bounded, gate);

  EXPECT_TRUE(bounded.try_submit(task));
  EXPECT_TRUE(bounded.stream().try_submit(task));
  EXPECT_FALSE(bounded.try_submit(task));
  EXPECT_EQ(bounded.status().queued, 2);
  gate.open();
  EXPECT_THAT(bounded.download(counter).get(), ElementsAre(2));
}

TEST_P(EveryDevice, TrySubmitRefusesAtTheByteLimit) {
  const Device bounded = open_device({.queue_bytes = 1000});
  const Gate gate;
  occupy(bounded, gate);

  EXPECT_TRUE(bounded.try_submit(task_with_host_bytes(600)));
  EXPECT_FALSE(bounded.try_submit(task_with_host_bytes(404)));
  EXPECT_TRUE(bounded.try_submit(task_with_host_bytes(400)));
  EXPECT_TRUE(bounded.try_submit(test_kernels::nothing()));
}

TEST_P(EveryDevice, OneTaskMayExceedTheQueuesBytesAlone) {
  const Device bounded = open_device({.queue_bytes = 1000});
  const Gate gate;
  occupy(bounded, gate);

  EXPECT_TRUE(bounded.try_submit(task_with_host_bytes(5000)));
  EXPECT_FALSE(bounded.try_submit(task_with_host_bytes(4)));
}

TEST_P(EveryDevice, SubmitBlocksWhileTheQueueIsFull) {
  for (const DeviceOptions& options : {DeviceOptions{.queue_tasks = 2}, DeviceOptions{.queue_bytes = 1000}}) {
    const Device bounded = open_device(options);
    const Gate gate;
    occupy(bounded, gate);
    bounded.submit(task_with_host_bytes(600));

    const BlockingCall submitter([&] { bounded.submit(task_with_host_bytes(600)); });
    EXPECT_TRUE(submitter.blocks());
    EXPECT_EQ(bounded.status().queued, 1);
    gate.open();
  }
}

TEST_P(EveryDevice, CancelWorksOnAFullQueueAndFreesASlot) {
  const Device bounded = open_device({.queue_tasks = 8});
  const Gate gate;
  const Event held = occupy(bounded, gate);
  for (int i = 0; i < 6; ++i) bounded.submit(test_kernels::nothing);
  const Event last = bounded.submit(test_kernels::nothing);
  BlockingCall submitter([&] { bounded.submit(test_kernels::nothing); });
  EXPECT_TRUE(submitter.blocks());

  EXPECT_TRUE(last.cancel());
  submitter.join();
  EXPECT_FALSE(held.ready());
}

TEST_P(EveryDevice, TasksThatNeverRunFreeTheirQueueCapacity) {
  const Device bounded = open_device({.queue_tasks = 1, .queue_bytes = 1000});
  const Stream failed_stream = bounded.stream();
  failed_stream.submit(test_kernels::fail);
  for (int i = 0; i < 5; ++i) {
    failed_stream.submit(task_with_host_bytes(600));
    bounded.submit(task_with_host_bytes(600).threads(100'000));
  }
  bounded.submit(test_kernels::nothing).wait();

  EXPECT_TRUE(bounded.try_submit(task_with_host_bytes(1000)));
}

}  // namespace
}  // namespace yoke::testing
