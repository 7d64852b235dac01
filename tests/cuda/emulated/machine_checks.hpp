#pragma once

#include "cuda/gpu_test.hpp"
#include "emulation/control.hpp"

namespace yoke::testing {

/// Returns whether all CUDA handles get freed. It waits, because a device may still be closing on another thread.
inline bool all_handles_are_freed() {
  return eventually([] { return emulation::census().handles == 0; });
}

}  // namespace yoke::testing
