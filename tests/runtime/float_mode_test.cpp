// Tests that a task's floating-point mode reaches its whole team, and nothing outside the task.

#include <cfenv>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

TEST(FloatMode, ATaskLeavesTheWorkersModeAsBeforeEvenIfItThrows) {
  const Device device = open_embedded({.threads = 1});
  for (const bool fails : {false, true}) {
    const Gate gate;
    const Event task = device.submit(closure([&](Team&) {
      pass_through(gate.id());
      std::fesetround(FE_UPWARD);
      if (fails) throw std::runtime_error("on purpose");
    }));
    // The callback runs on the worker, outside any task.
    const Event seen = task.then([](const Event&) { EXPECT_EQ(std::fegetround(), FE_TONEAREST); });
    gate.open();
    seen.wait();
  }
}

TEST(FloatMode, ATaskStartsInTheDefaultModeAndRestoresAnInlineCallersMode) {
  std::fesetround(FE_DOWNWARD);
  const Device device = open_embedded({.threads = 1});  // its worker inherits that mode
  const Task<void> task = closure([](Team&) {
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    std::fesetround(FE_UPWARD);
  });
  device.submit(task).wait();
  device.run(task);

  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
}

TEST(FloatMode, MembersTakeTheLeadersModeForEachCall) {
  on_team(3, [](Team& team) {
    for (const int mode : {FE_UPWARD, FE_TOWARDZERO}) {
      std::fesetround(mode);
      team.run([&](unsigned) { EXPECT_EQ(std::fegetround(), mode); });
    }
  });
}

#ifdef __x86_64__
TEST(FloatMode, FlushingSubnormalsToZeroEndsWithTheTask) {
  const auto keeps_subnormals = [] {
    volatile float smallest_normal = std::numeric_limits<float>::min();
    return smallest_normal / 2 > 0;
  };
  open_embedded({.threads = 1}).run(closure([&](Team&) {
    constexpr unsigned flush_to_zero = 0x8000;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_to_zero);
    EXPECT_FALSE(keeps_subnormals());
  }));
  EXPECT_TRUE(keeps_subnormals());
}
#endif

}  // namespace
}  // namespace yoke::testing
