// Tests waiting, callbacks, cancellation and task times.

#include <atomic>

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryDevice, AnEventIsNotReadyUntilItsTaskCompletes) {
  const Gate gate;
  const Event held = occupy(device, gate);
  EXPECT_FALSE(held.ready());
  EXPECT_FALSE(held.wait_for(std::chrono::nanoseconds::min()));
  EXPECT_FALSE(held.wait_for(std::chrono::nanoseconds(0)));
  EXPECT_FALSE(held.wait_for(std::chrono::milliseconds(1)));
  gate.open();

  EXPECT_TRUE(held.wait_for(std::chrono::nanoseconds::max()));
  EXPECT_TRUE(held.ready());
}

TEST_P(EveryDevice, CompletionWakesEveryWaiter) {
  const Gate gate;
  const Event held = occupy(device, gate);
  const BlockingCall untimed([&] { held.wait(); });
  const BlockingCall timed([&] { EXPECT_TRUE(held.wait_for(std::chrono::hours(1))); });
  EXPECT_TRUE(untimed.blocks());
  EXPECT_TRUE(timed.blocks());
  gate.open();
}

TEST_P(EveryDevice, WaitForDoesNotThrowButEveryWaitDoes) {
  const Event failed = device.submit(test_kernels::fail);
  EXPECT_TRUE(failed.wait_for(std::chrono::hours(1)));
  EXPECT_THROW(failed.wait(), TaskFailed);
  EXPECT_THROW(failed.wait(), TaskFailed);
}

TEST_P(EveryDevice, ACallbackRunsAfterCompletionAndSeesTheError) {
  const Gate gate;
  stream.submit(test_kernels::hold, gate.id());
  std::atomic<int> calls = 0;
  const Event followed = stream.submit(test_kernels::fail).then([&](const Event& ended) {
    EXPECT_THAT(waiting_for(ended), throws<TaskFailed>("on purpose"));
    ++calls;
  });
  EXPECT_EQ(calls, 0);
  gate.open();

  followed.wait();
  EXPECT_EQ(calls, 1);
}

TEST_P(EveryDevice, ACallbackOnACompletedTaskRunsAtOnce) {
  const Event completed = device.submit(test_kernels::nothing);
  completed.wait();
  std::thread::id caller;
  EXPECT_TRUE(completed.then([&](const Event&) { caller = std::this_thread::get_id(); }).ready());
  EXPECT_EQ(caller, std::this_thread::get_id());
}

TEST_P(EveryDevice, ACallbacksErrorFailsItsOwnEventOnly) {
  const Event task = device.submit(test_kernels::nothing);
  const Event followed = task.then([](const Event&) { throw std::runtime_error("on purpose"); });

  EXPECT_THAT(waiting_for(followed), throws<TaskFailed>("callback: on purpose"));
  EXPECT_THROW(device.submit(test_kernels::nothing().after(followed)).wait(), TaskFailed);
  EXPECT_NO_THROW(task.wait());
}

TEST_P(EveryDevice, CancelStopsAWaitingTaskAtOnce) {
  const Buffer<int> counter = device.allocate<int>(1);
  const Gate gate;
  occupy(device, gate);
  const Event waiting = device.submit(test_kernels::increment, counter);

  EXPECT_TRUE(waiting.cancel());
  EXPECT_FALSE(waiting.cancel());
  EXPECT_THAT(waiting_for(waiting), throws<Cancelled>("test.increment"));
  gate.open();
  device.clear_failure(counter);
  EXPECT_THAT(device.download(counter).get(), ElementsAre(0));
}

TEST_P(EveryDevice, CancellationReachesDependantsAndSparesEarlierTasks) {
  const Gate gate;
  const Event earlier = stream.submit(test_kernels::hold, gate.id());
  const Event blocked = stream.submit(test_kernels::nothing);
  const Event on_the_stream = stream.submit(test_kernels::nothing);
  const Event by_event = device.submit(test_kernels::nothing().after(blocked));

  EXPECT_TRUE(blocked.cancel());
  EXPECT_THROW(blocked.wait(), Cancelled);
  gate.open();
  EXPECT_THROW(on_the_stream.wait(), Cancelled);
  EXPECT_THROW(by_event.wait(), Cancelled);
  EXPECT_NO_THROW(earlier.wait());
}

TEST_P(EveryDevice, CancelAsksARunningTaskToStop) {
  const Gate gate;
  const Event running = device.submit(test_kernels::await_cancellation, gate.id());
  gate.await_arrivals();

  EXPECT_FALSE(running.cancel());
  EXPECT_THAT(waiting_for(running), throws<Cancelled>("while running"));
}

TEST_P(EveryDevice, ATaskThatIgnoresCancellationSucceeds) {
  const Gate gate;
  const Event running = occupy(device, gate);
  EXPECT_FALSE(running.cancel());
  gate.open();
  EXPECT_NO_THROW(running.wait());
}

TEST_P(EveryDevice, TimesAreKnownOnceTheTaskHasCompleted) {
  using std::chrono::steady_clock;
  const Gate gate;
  const steady_clock::time_point before = steady_clock::now();
  const Event held = occupy(device, gate);
  EXPECT_THROW(held.times(), InvalidOperation);
  gate.open();
  held.wait();

  const TaskTimes times = held.times();
  EXPECT_GT(times.running.count(), 0);
  EXPECT_LE(times.queued + times.copying + times.running, steady_clock::now() - before);
  EXPECT_EQ(times.threads, device.info().threads);
}

TEST_P(EveryDevice, ATransfersTimeCountsAsCopying) {
  const Event downloaded = device.download(device.allocate<int>(100'000));
  downloaded.wait();
  EXPECT_GT(downloaded.times().copying.count(), 0);
  EXPECT_EQ(downloaded.times().running.count(), 0);
}

TEST_P(EveryDevice, ATaskThatNeverRanHasOnlyQueuedTime) {
  const Gate gate;
  occupy(device, gate);
  const Event cancelled = device.submit(test_kernels::nothing);
  cancelled.cancel();

  EXPECT_GT(cancelled.times().queued.count(), 0);
  EXPECT_EQ(cancelled.times().running.count(), 0);
  EXPECT_EQ(cancelled.times().threads, 0);
}

}  // namespace
}  // namespace yoke::testing
