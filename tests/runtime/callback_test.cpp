// Tests the callbacks of `Event::then`.

#include <atomic>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

TEST(Callback, RunsOnceHoweverItRacesWithTheEndAndWithCancellation) {
  std::vector<std::atomic<int>> calls(2000);
  {
    const Device device = open_embedded({.threads = 2});
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Event task = device.submit(test_kernels::nothing);
      task.then([&calls, i](const Event&) { ++calls[i]; });
      if (i % 2 == 0) task.cancel();
    }
  }
  EXPECT_THAT(std::vector<int>(calls.begin(), calls.end()), Each(1));
}

TEST(Callback, HoldsNoLockSoAnotherThreadCanUseItsEventAndDevice) {
  const Device device = open_embedded({.threads = 2});
  for (const bool cancelled : {false, true}) {
    SCOPED_TRACE(cancelled);
    const Gate before;
    const Gate inside;
    const Event task = device.submit(test_kernels::nothing().after(occupy(device, before)));
    const Event callback_done = task.then([&](const Event&) { pass_through(inside.id()); });
    const BlockingCall ending([&] { cancelled ? static_cast<void>(task.cancel()) : before.open(); });
    inside.await_arrivals();

    EXPECT_FALSE(task.cancel());
    EXPECT_TRUE(task.then([](const Event&) {}).ready());
    EXPECT_EQ(device.allocate<int>(1).size(), 1);
    EXPECT_FALSE(callback_done.ready());
    inside.open();
    callback_done.wait();
  }
}

TEST(Callback, MaySubmitToItsOwnDevice) {
  const Device device = open_embedded({.threads = 1});
  const Buffer<int> counter = device.allocate<int>(1);
  const Gate gate;
  const Event callback_done =
      occupy(device, gate).then([&](const Event&) { device.submit(test_kernels::increment, counter); });
  gate.open();
  callback_done.wait();
  EXPECT_THAT(device.download(counter).get(), ElementsAre(1));
}

TEST(Callback, ChainsOfAnyLengthRunInOrderWithoutOverflowingTheStack) {
  const Device device = open_embedded({.threads = 1});
  const Gate gate;
  Event last = occupy(device, gate);
  int in_order = 0;
  for (int i = 0; i < 100'000; ++i) last = last.then([&, i](const Event&) { in_order += in_order == i ? 1 : 0; });
  gate.open();
  last.wait();
  EXPECT_EQ(in_order, 100'000);
}

}  // namespace
}  // namespace yoke::testing
