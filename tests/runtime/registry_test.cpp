#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

void do_nothing(Team& /*team*/) {}

TEST(Registry, RefusesReservedAndOddNames) {
  for (const char* name : {"", "yoke.copy", "two words", "quote\"", "µ"}) {
    EXPECT_THAT([&] { Registry().add(Kernel<>{name}, {.cpu = do_nothing}); }, throws<InvalidArgument>("cannot name"));
  }
}

TEST(Registry, RefusesANameTwiceAndAKernelWithoutImplementation) {
  Registry kernels = test_kernels::all();
  EXPECT_THAT([&] { kernels.add(test_kernels::nothing, {.cpu = do_nothing}); }, throws<InvalidArgument>("already"));
  EXPECT_THAT([&] { kernels.add(Kernel<>{"test.new"}, {}); }, throws<InvalidArgument>("no implementation"));
}

TEST(Registry, ADeviceKeepsTheCopyThatItOpenedWith) {
  constexpr Kernel<> early{"test.early"};
  constexpr Kernel<> late{"test.late"};
  DeviceOptions options{.threads = 1};
  options.kernels.add(early, {.cpu = do_nothing});
  const Device device = open("cpu", options);
  options.kernels.add(late, {.cpu = do_nothing});
  EXPECT_THROW(device.run(late()), InvalidArgument);
  options.kernels = {};
  EXPECT_NO_THROW(device.run(early()));
}

}  // namespace
}  // namespace yoke::testing
