// A plugin that defines a different kernel under the same C++ name as plugin.cpp does.

#include "yoke/plugin.hpp"

namespace yoke::testing {
inline constexpr Kernel<> hold{"twin.hold"};
}

YOKE_PLUGIN(registry) {
  registry.add(yoke::testing::hold, {.cpu = [](yoke::Team& /*team*/) {}});
}
