// Checks after every test of this program, including the conformance suite, that no GPU memory or handle has leaked.
// It then resets the emulated machine.

#include "cuda/emulated/machine_checks.hpp"

namespace yoke::testing {
namespace {

class MachineChecks : public ::testing::EmptyTestEventListener {
  void OnTestEnd(const ::testing::TestInfo& /*test*/) override {
    EXPECT_TRUE(all_handles_are_freed());
    const emulation::Census left = emulation::census();
    EXPECT_TRUE(left.device_bytes == 0 || left.card_lost) << left.device_bytes << " bytes were never freed";
    emulation::reset();
  }
};

[[maybe_unused]] const bool machine_is_checked = [] {
  ::testing::UnitTest::GetInstance()->listeners().Append(new MachineChecks);
  return true;
}();

}  // namespace
}  // namespace yoke::testing
