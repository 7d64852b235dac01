// Tests `Task::enqueue_early`. The emulated GPUs are paused, so whatever gets enqueued has not waited for them.

#include "cuda/emulated/machine_checks.hpp"

namespace yoke::testing {
namespace {

class EarlyStart : public ::testing::Test {
 protected:
  EarlyStart() { emulation::reset({.pace = emulation::Pace::late}); }
  ~EarlyStart() override { emulation::pause(false); }

  static bool launches_reach(std::size_t count) {
    return eventually([count] { return emulation::census().launches == count; });
  }
  int value() const { return device.download(counter).get().at(0); }

  const Device device = open_gpu({.threads = 8});
  const Buffer<int> counter = device.upload(std::vector{0});
};

TEST_F(EarlyStart, AChainIsEnqueuedAtOnceAndKeepsItsOrder) {
  const Buffer<int> sum = device.upload(std::vector{0});
  emulation::pause(true);
  std::vector<Event> events;
  for (int round = 0; round < 3; ++round) {
    events.push_back(device.submit(test_kernels::increment(counter).enqueue_early()));
    events.push_back(device.submit(test_kernels::add(counter, sum).enqueue_early()));
  }
  EXPECT_TRUE(launches_reach(6));
  EXPECT_TRUE(std::ranges::none_of(events, &Event::ready));
  emulation::pause(false);
  EXPECT_THAT(device.download(sum).get(), ElementsAre(1 + 2 + 3));
}

TEST_F(EarlyStart, BothTasksNeedTheOption) {
  emulation::pause(true);
  device.submit(test_kernels::increment(counter).enqueue_early());
  device.submit(test_kernels::increment(counter));
  device.submit(test_kernels::increment(counter).enqueue_early());
  EXPECT_TRUE(launches_reach(1));
  EXPECT_EQ(device.status().running, 1);
  emulation::pause(false);
  EXPECT_EQ(value(), 3);
}

TEST_F(EarlyStart, AnEventOfAnotherGpuOrdersItToo) {
  const Device other = open_gpu({}, "cuda:1");
  const Buffer<int> elsewhere = other.upload(std::vector{0});
  emulation::pause(true);
  const Event first = other.submit(test_kernels::increment(elsewhere).enqueue_early());
  const Event second = device.submit(test_kernels::increment(counter).enqueue_early().after(first));
  EXPECT_TRUE(launches_reach(2));
  emulation::pause(false);
  second.wait();
  EXPECT_TRUE(first.ready());
}

TEST_F(EarlyStart, ALateFailureOnAnotherGpuReachesIt) {
  const Device other = open_gpu({}, "cuda:1");
  const Buffer<int> elsewhere = other.upload(std::vector{0});
  emulation::pause(true);
  emulation::plant({.call = "cudaEventSynchronize"});
  const Event first = other.submit(test_kernels::increment(elsewhere).enqueue_early());
  EXPECT_TRUE(eventually([] { return !emulation::census().struck_call.empty(); }));
  const Event second = device.submit(test_kernels::increment(counter).enqueue_early().after(first));
  emulation::pause(false);
  EXPECT_THROW(second.wait(), Error);
}

TEST_F(EarlyStart, ACancelledTaskStillOrdersItsDependants) {
  const Device narrow = open_gpu({.threads = 1});
  const Buffer<int> cell = narrow.upload(std::vector{0});
  emulation::pause(true);
  const Event first = narrow.submit(test_kernels::increment(cell).enqueue_early());
  const Event second = narrow.submit(test_kernels::increment(cell).enqueue_early());
  EXPECT_TRUE(launches_reach(1));
  second.cancel();
  const Event overwriting = narrow.submit(test_kernels::fill, 7, cell);
  EXPECT_THROW(second.wait(), Cancelled);
  EXPECT_FALSE(overwriting.ready());
  emulation::pause(false);
  EXPECT_THAT(narrow.download(cell).get(), ElementsAre(7));
}

}  // namespace
}  // namespace yoke::testing
