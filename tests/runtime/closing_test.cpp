// Tests the lifetimes of devices, closures and handles.

#include <optional>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

TEST(Closing, EndsTheWorkers) {
  std::optional<Device> device = open_embedded({.threads = 3});
  await_workers(3);
  device.reset();
  await_workers(0);
}

TEST(Closing, WorksFromTheDevicesOwnTask) {
  const Gate gate;
  const Event later = [&] {
    const Stream stream = open_embedded({.threads = 1}).stream();
    stream.submit(closure([stream, id = gate.id()](Team&) { pass_through(id); }));
    return stream.submit(test_kernels::nothing);
  }();
  gate.open();
  EXPECT_NO_THROW(later.wait());
  await_workers(0);
}

TEST(Closing, WorksFromTheDevicesOwnCallback) {
  const Gate gate;
  const Event callback_done = [&] {
    const Device device = open_embedded({.threads = 1});
    return occupy(device, gate).then([device](const Event&) {});
  }();
  gate.open();
  EXPECT_NO_THROW(callback_done.wait());
  await_workers(0);
}

TEST(Closing, DoesNotHoldUpTheCancellationThatDropsTheLastHandle) {
  const Gate gate;
  const Event last_owner = [&] {
    const Device device = open_embedded({.threads = 1});
    occupy(device, gate);
    return device.submit(closure([device](Team&) {}));
  }();
  const Gate cancelled;
  const BlockingCall canceller([&] {
    EXPECT_TRUE(last_owner.cancel());
    arrive_at(cancelled.id());
  });
  EXPECT_NO_THROW(cancelled.await_arrivals());
  gate.open();
  await_workers(0);
}

TEST(Closure, ReleasesItsCapturesThoughItsEventLives) {
  const Device device = open_embedded({.threads = 1});
  const auto captured = std::make_shared<int>();
  const Event task = device.submit(closure([captured](Team&) {}));
  task.wait();
  EXPECT_EQ(captured.use_count(), 1);
}

TEST(Closure, MayThrowAnything) {
  EXPECT_THAT([] { on_team(1, [](Team&) { throw std::bad_alloc(); }); }, throws<OutOfMemory>("closure"));
  EXPECT_THAT([] { on_team(1, [](Team&) { throw 42; }); }, throws<TaskFailed>("other than an exception"));
}

template <class Handle>
Handle moved_from(Handle handle) {
  std::vector<Handle> slots;
  slots.push_back(std::move(handle));
  const Handle taker = std::move(slots[0]);
  return slots[0];
}

TEST(MovedFromHandle, ThrowsRatherThanCrash) {
  const Device device = open_embedded({.threads = 1});
  const auto says_so = throws<InvalidOperation>("moved from");
  EXPECT_THAT([&] { moved_from(device).status(); }, says_so);
  EXPECT_THAT([&] { moved_from(device.stream()).mark(); }, says_so);
  EXPECT_THAT([&] { moved_from(device.submit(test_kernels::nothing)).ready(); }, says_so);
  EXPECT_THAT([&] { device.submit(moved_from(test_kernels::fill(1, device.allocate<int>(1)))); }, says_so);
}

}  // namespace
}  // namespace yoke::testing
