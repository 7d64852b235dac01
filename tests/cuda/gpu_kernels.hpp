#pragma once

#include "yoke/registry.hpp"

namespace yoke::testing::test_kernels {

/// Returns the same kernels as `all`, with `cuda` functions instead of `cpu` ones. They wait at gates and throw in host
/// code.
Registry all_for_gpu();

}  // namespace yoke::testing::test_kernels
