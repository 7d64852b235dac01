// Tests that calls which would block throw inside kernels and callbacks, instead of deadlocking the device.

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

enum class CallSite { kernel, team_member, callback, callback_on_the_caller };

/// Runs each test at every kind of call site where waiting could deadlock a device.
class NonBlockingCallSite : public ::testing::TestWithParam<CallSite> {
 protected:
  /// Calls `action` at the call site under test, and rethrows its error.
  void perform(const std::function<void()>& action) const {
    const Gate gate;
    const auto on_the_second_member = [&](Team& team) {
      team.run([&](unsigned member) {
        if (member == 1) action();
      });
    };
    switch (GetParam()) {
      case CallSite::kernel: return host_.submit(closure([&](Team&) { action(); })).wait();
      case CallSite::team_member: return host_.submit(closure(on_the_second_member).threads(2)).wait();
      case CallSite::callback:
      case CallSite::callback_on_the_caller: break;
    }
    const Event task = occupy(host_, gate);
    if (GetParam() == CallSite::callback_on_the_caller) {
      gate.open();
      task.wait();
    }
    const Event callback_done = task.then([&](const Event&) { action(); });
    gate.open();
    callback_done.wait();
  }

  void expect_refusal(const std::function<void()>& action, const std::string& what) const {
    EXPECT_THAT([&] { perform(action); }, throws<InvalidOperation>(what, "inside a kernel or callback"));
  }

  const Device target = open_embedded({.threads = 1, .memory_bytes = 64 * kib, .queue_tasks = 2});

 private:
  const Device host_ = open_embedded({.threads = 2});
};

TEST_P(NonBlockingCallSite, WaitingThrows) {
  const Gate gate;
  occupy(target, gate);
  auto pending = target.submit(test_kernels::ticket);
  expect_refusal([&] { pending.wait(); }, "waiting");
  expect_refusal([&] { pending.wait_for(std::chrono::milliseconds(1)); }, "waiting");
  expect_refusal([&] { pending.get(); }, "waiting");
}

TEST_P(NonBlockingCallSite, RunThrows) {
  expect_refusal([&] { target.run(test_kernels::nothing()); }, "`run`");
}

TEST_P(NonBlockingCallSite, SubmittingToAFullQueueThrows) {
  const Gate gate;
  occupy(target, gate);
  target.submit(test_kernels::nothing);
  expect_refusal([&] { target.submit(test_kernels::nothing); }, "full queue");
  perform([&] { EXPECT_FALSE(target.try_submit(test_kernels::nothing())); });
}

TEST_P(NonBlockingCallSite, AllocatingWithoutFreeMemoryThrowsAndReservesNothing) {
  const Gate gate;
  const Event held = target.submit(test_kernels::hold_scratch, gate.id(), 40 * kib);
  gate.await_arrivals();
  expect_refusal([&] { std::ignore = target.allocate<char>(40 * kib); }, "room for a buffer");
  gate.open();
  held.wait();
  EXPECT_EQ(target.status().memory_used_bytes, 0);
}

TEST_P(NonBlockingCallSite, BorrowingThrowsSinceTheGuardWouldWait) {
  const std::vector lent{1};
  expect_refusal([&] { const Borrowed<int> borrowed(lent); }, "borrowed");
}

TEST_P(NonBlockingCallSite, WhatNeedNotBlockIsAllowed) {
  const Event completed = target.submit(test_kernels::nothing);
  completed.wait();
  Buffer<int> buffer;
  perform([&] {
    completed.wait();
    buffer = target.upload(std::vector{1});
    target.submit(test_kernels::increment, buffer).wait_for(std::chrono::nanoseconds(0));
  });
  EXPECT_THAT(target.download(buffer).get(), ElementsAre(2));
}

std::string call_site_as_name(const ::testing::TestParamInfo<CallSite>& site) {
  return std::array{"kernel", "team_member", "callback", "callback_on_the_caller"}.at(site.index);
}

INSTANTIATE_TEST_SUITE_P(Blocking, NonBlockingCallSite,
                         ::testing::Values(CallSite::kernel, CallSite::team_member, CallSite::callback,
                                           CallSite::callback_on_the_caller),
                         call_site_as_name);

}  // namespace
}  // namespace yoke::testing
