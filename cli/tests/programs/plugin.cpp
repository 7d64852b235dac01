// A plugin that implements the kernel in hold.hpp.

#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "hold.hpp"
#include "yoke/plugin.hpp"
#include "yoke/team.hpp"

YOKE_PLUGIN(registry) {
  // The kernel ignores cancellation, as a third party's kernel might.
  const auto hold_on_cpu = [](yoke::Team& /*team*/) {
    if (access("crash", F_OK) == 0) std::abort();
    while (access("go", F_OK) != 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  registry.add(yoke::testing::hold, {.cpu = hold_on_cpu});
}
