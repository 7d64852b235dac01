// Tests the ordering that streams, priorities and `after` give.

#include <algorithm>

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

using TicketFuture = Future<std::vector<std::uint64_t>>;

TEST_P(EveryDevice, AStreamRunsItsTasksInOrderWhateverTheirPriority) {
  const Gate gate;
  stream.submit(test_kernels::hold, gate.id());
  std::vector<TicketFuture> tickets;
  tickets.reserve(200);
  for (int i = 0; i < 200; ++i) tickets.push_back(stream.submit(test_kernels::ticket().priority(i)));
  gate.open();

  std::vector<std::uint64_t> numbers(tickets.size());
  std::ranges::transform(tickets, numbers.begin(), [](TicketFuture& ticket) { return ticket.get()[0]; });
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
}

TEST_P(EveryDevice, AMarkCompletesAfterTheStreamsEarlierTasks) {
  EXPECT_NO_THROW(stream.mark().wait());

  const Gate gate;
  const Event held = stream.submit(test_kernels::hold, gate.id());
  const Event mark = stream.mark();
  gate.await_arrivals();
  EXPECT_FALSE(mark.ready());
  gate.open();
  mark.wait();
  EXPECT_TRUE(held.ready());
}

TEST_P(EveryDevice, ATaskCompletesOnlyAfterAnEarlierLargeResultHasArrived) {
  const Buffer<int> buffer = device.allocate<int>(2 * mib);
  const Event on_the_stream = stream.download(buffer);
  stream.mark().wait();
  EXPECT_TRUE(on_the_stream.ready());

  const Event by_event = device.download(buffer);
  device.submit(test_kernels::nothing().after(by_event)).wait();
  EXPECT_TRUE(by_event.ready());
}

TEST_P(EveryDevice, HigherPriorityGoesFirst) {
  const Device one_thread = open_device({.threads = 1});
  const Gate gate;
  occupy(one_thread, gate);
  TicketFuture low = one_thread.submit(test_kernels::ticket().priority(-1));
  TicketFuture normal = one_thread.submit(test_kernels::ticket);
  TicketFuture high = one_thread.submit(test_kernels::ticket().priority(1));
  EXPECT_EQ(one_thread.status().queued, 3);
  gate.open();

  const std::uint64_t middle = normal.get()[0];
  EXPECT_LT(high.get()[0], middle);
  EXPECT_GT(low.get()[0], middle);
}

TEST_P(EveryDevice, AnEventOrdersTasksAcrossStreams) {
  const Gate gate;
  stream.submit(test_kernels::hold, gate.id());
  TicketFuture first = stream.submit(test_kernels::ticket);
  TicketFuture second = device.stream().submit(test_kernels::ticket().priority(1).after(first));
  gate.await_arrivals();
  EXPECT_EQ(device.status().queued, 2);
  gate.open();

  EXPECT_LT(first.get()[0], second.get()[0]);
}

TEST_P(EveryDevice, ATaskWaitsForAllItsEventsOnAnyDevices) {
  const Device other = open_device();
  const Gate near_gate;
  const Gate far_gate;
  const Event completed = other.submit(test_kernels::nothing);
  completed.wait();
  const Event near = device.submit(test_kernels::hold, near_gate.id());
  const Event far = other.submit(test_kernels::hold, far_gate.id());
  const Event joined = device.submit(test_kernels::nothing().after(completed).after(near).after(far));

  near_gate.open();
  near.wait();
  EXPECT_EQ(device.status().queued, 1);
  far_gate.open();
  joined.wait();
  EXPECT_TRUE(far.ready());
}

TEST_P(EveryDevice, ALongChainOfEventsAlternatesBetweenDevices) {
  const std::array devices{device, open_device()};
  const std::array counters{devices[0].allocate<int>(1), devices[1].allocate<int>(1)};
  const Gate gate;
  Event last = occupy(device, gate);
  for (std::size_t i = 0; i < 1000; ++i)
    last = devices[i % 2].submit(test_kernels::increment(counters[i % 2]).after(last));
  gate.open();

  EXPECT_THAT(devices[0].download(counters[0]).get(), ElementsAre(500));
  EXPECT_THAT(devices[1].download(counters[1]).get(), ElementsAre(500));
}

TEST_P(EveryParallelDevice, ABlockedStreamDoesNotBlockAnother) {
  const Gate gate;
  const Event held = stream.submit(test_kernels::hold, gate.id());
  device.stream().submit(test_kernels::nothing).wait();
  EXPECT_FALSE(held.ready());
}

}  // namespace
}  // namespace yoke::testing
