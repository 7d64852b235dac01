// Tests closures with buffers and results, and batches.

#include <atomic>
#include <numeric>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

TEST(Closures, TakeBuffersInOrderAndReturnAValue) {
  const Device device = open_embedded({.threads = 2});
  const Buffer<int> numbers = device.allocate<int>(100);
  const Gate gate;
  const auto count_up = [&](Team&, std::span<int> values) {
    pass_through(gate.id());
    std::iota(values.begin(), values.end(), 1);
  };
  const auto add_up = [](Team&, std::span<const int> values) { return std::reduce(values.begin(), values.end()); };
  device.submit(count_up, write(numbers));
  Future<std::string> text = device.submit(add_up, read(numbers)).then([](int sum) { return std::to_string(sum); });
  gate.open();
  EXPECT_EQ(text.get(), "5050");
}

TEST(Closures, PassTheirErrorThroughAChainOfCallbacks) {
  const auto fail = [](Team&) -> int { throw BadInput("on purpose"); };
  EXPECT_THAT(waiting_for(open_embedded({}).submit(fail).then([](int value) { return value + 1; })),
              throws<BadInput>("on purpose"));
}

TEST(Batches, RunEachTaskOnce) {
  for (const std::size_t count : {0, 1, 513, 5000}) {
    std::vector<std::atomic<int>> runs(count);
    const auto make = [&](std::size_t index) { return closure([&runs, index](Team&) { ++runs[index]; }); };
    open_embedded({.threads = 2}).submit_batch(count, make).wait();
    EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), count);
  }
}

TEST(Batches, KeepTheOrderOfTasksOnOneBuffer) {
  const Device device = open_embedded({.threads = 2});
  const Buffer<int> counter = device.allocate<int>(1);
  device.submit_batch(1000, [&](std::size_t) { return test_kernels::increment(counter); });
  EXPECT_THAT(device.download(counter).get(), ElementsAre(1000));
}

TEST(Batches, RunTheOtherTasksWhenOneFails) {
  std::atomic<int> runs = 0;
  const auto make = [&](std::size_t index) {
    return index == 7 ? test_kernels::fail() : closure([&](Team&) { ++runs; });
  };
  EXPECT_THAT(waiting_for(open_embedded({.threads = 2}).submit_batch(100, make)), throws<TaskFailed>("on purpose"));
  EXPECT_EQ(runs, 99);
}

TEST(Batches, CanBeCancelled) {
  const Device device = open_embedded({.threads = 1});
  const Gate gate;
  const Event batch =
      device.submit_batch(600, [&](std::size_t) { return test_kernels::await_cancellation(gate.id()); });
  gate.await_arrivals();
  batch.cancel();
  EXPECT_THROW(batch.wait(), Cancelled);
  EXPECT_EQ(gate.arrivals(), 1);
}

}  // namespace
}  // namespace yoke::testing
