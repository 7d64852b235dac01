#pragma once

#include "yoke/kernel.hpp"

namespace yoke::testing {

/// Occupies a core until a file named "go" appears in the server's working folder.
inline constexpr Kernel<> hold{"test.hold"};

}  // namespace yoke::testing
