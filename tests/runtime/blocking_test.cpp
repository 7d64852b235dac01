#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

enum class Place { kernel, team_member, callback, callback_on_the_caller };

/// Every place from which a wait could deadlock a device.
class NonBlockingPlace : public ::testing::TestWithParam<Place> {
 protected:
  /// Calls `action` there, and throws its error.
  void perform(const std::function<void()>& action) const {
    const Gate gate;
    const auto on_the_second_member = [&](Team& team) {
      team.run([&](unsigned member) {
        if (member == 1) action();
      });
    };
    switch (GetParam()) {
      case Place::kernel: return host_.submit(closure([&](Team&) { action(); })).wait();
      case Place::team_member: return host_.submit(closure(on_the_second_member).threads(2)).wait();
      case Place::callback:
      case Place::callback_on_the_caller: break;
    }
    const Event task = occupy(host_, gate);
    if (GetParam() == Place::callback_on_the_caller) {
      gate.open();
      task.wait();
    }
    const Event followed = task.then([&](const Event&) { action(); });
    gate.open();
    followed.wait();
  }

  void expect_refusal(const std::function<void()>& action, const std::string& what) const {
    EXPECT_THAT([&] { perform(action); }, throws<InvalidOperation>(what, "inside a kernel or callback"));
  }

  const Device target = open_embedded({.threads = 1, .memory_bytes = 64 * kib, .queue_tasks = 2});

 private:
  const Device host_ = open_embedded({.threads = 2});
};

TEST_P(NonBlockingPlace, WaitingThrows) {
  const Gate gate;
  occupy(target, gate);
  auto pending = target.submit(test_kernels::ticket);
  expect_refusal([&] { pending.wait(); }, "waiting");
  expect_refusal([&] { pending.wait_for(std::chrono::milliseconds(1)); }, "waiting");
  expect_refusal([&] { pending.get(); }, "waiting");
}

TEST_P(NonBlockingPlace, RunThrows) {
  expect_refusal([&] { target.run(test_kernels::nothing()); }, "`run`");
}

TEST_P(NonBlockingPlace, SubmittingToAFullQueueThrows) {
  const Gate gate;
  occupy(target, gate);
  target.submit(test_kernels::nothing);
  expect_refusal([&] { target.submit(test_kernels::nothing); }, "full queue");
  perform([&] { EXPECT_FALSE(target.try_submit(test_kernels::nothing())); });
}

TEST_P(NonBlockingPlace, AllocatingWithoutRoomThrowsAndReservesNothing) {
  const Gate gate;
  const Event held = target.submit(test_kernels::hold_scratch, gate.id(), 40 * kib);
  gate.await_arrivals();
  expect_refusal([&] { std::ignore = target.allocate<char>(40 * kib); }, "room for a buffer");
  gate.open();
  held.wait();
  EXPECT_EQ(target.status().memory_used_bytes, 0);
}

TEST_P(NonBlockingPlace, BorrowingThrowsSinceTheGuardWouldWait) {
  const std::vector lent{1};
  expect_refusal([&] { const Borrowed<int> borrowed(lent); }, "borrowed");
}

TEST_P(NonBlockingPlace, WhatNeedNotBlockIsAllowed) {
  const Event over = target.submit(test_kernels::nothing);
  over.wait();
  Buffer<int> buffer;
  perform([&] {
    over.wait();
    buffer = target.upload(std::vector{1});
    target.submit(test_kernels::increment, buffer).wait_for(std::chrono::nanoseconds(0));
  });
  EXPECT_THAT(target.download(buffer).get(), ElementsAre(2));
}

std::string place_as_name(const ::testing::TestParamInfo<Place>& place) {
  return std::array{"kernel", "team_member", "callback", "callback_on_the_caller"}.at(place.index);
}

INSTANTIATE_TEST_SUITE_P(Blocking, NonBlockingPlace,
                         ::testing::Values(Place::kernel, Place::team_member, Place::callback,
                                           Place::callback_on_the_caller),
                         place_as_name);

}  // namespace
}  // namespace yoke::testing
