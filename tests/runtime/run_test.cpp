// Tests `Queue::run`, which runs a task on the calling thread if the device is idle.

#include <fmt/format.h>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

Task<void> noting_thread(std::thread::id& thread) {
  return closure([&thread](Team&) { thread = std::this_thread::get_id(); });
}

TEST(QueueRun, ReturnsTheResultOrThrowsTheError) {
  const Device device = open_embedded({.threads = 1});
  EXPECT_THAT(device.run(test_kernels::keep_positive(std::vector{-1, 2})), ElementsAre(2));
  EXPECT_THAT(device.run(test_kernels::keep_positive, std::vector{3, -4}), ElementsAre(3));
  EXPECT_THROW(device.run(test_kernels::fail()), TaskFailed);
  EXPECT_THROW(device.run(test_kernels::nothing().threads(2)), InvalidArgument);
}

TEST(QueueRun, TheCallerWorksInPlaceOfAnIdleWorker) {
  const Device device = open_embedded({.threads = 2});
  const Event completed = device.submit(test_kernels::nothing);
  completed.wait();
  std::thread::id alone;
  std::thread::id in_a_team;
  std::thread::id after_an_ended_task;
  device.run(noting_thread(alone));
  device.stream().run(noting_thread(in_a_team).threads(2));
  device.run(noting_thread(after_an_ended_task).after(completed));

  EXPECT_THAT((std::array{alone, in_a_team, after_an_ended_task}), Each(std::this_thread::get_id()));
}

TEST(QueueRun, APinnedDeviceKeepsTheTaskOnItsOwnCore) {
  std::thread::id thread;
  open(fmt::format("cpu:{}", cores_of().front())).run(noting_thread(thread));
  EXPECT_THAT(thread, AllOf(Ne(std::thread::id()), Ne(std::this_thread::get_id())));
}

TEST(QueueRun, WaitsForACoreAndForItsStream) {
  for (const unsigned threads : {1, 2}) {
    const Device device = open_embedded({.threads = threads});
    const Stream stream = device.stream();
    const Gate gate;
    stream.submit(test_kernels::hold, gate.id());
    gate.await_arrivals();

    const Queue queue = threads == 1 ? Queue(device) : Queue(stream);
    const BlockingCall caller([&] { queue.run(test_kernels::nothing()); });
    EXPECT_TRUE(caller.blocks());
    gate.open();
  }
}

TEST(QueueRun, AnInlineCallerHoldsACoreAndThenReleasesIt) {
  const Device device = open_embedded({.threads = 1});
  std::vector<Event> submitted;
  device.run(closure([&](Team&) {
    submitted.push_back(device.submit(test_kernels::nothing));
    EXPECT_EQ(device.status().queued, 1);
    EXPECT_THROW(submitted[0].wait(), InvalidOperation);
  }));
  EXPECT_NO_THROW(submitted.at(0).wait());
}

}  // namespace
}  // namespace yoke::testing
