#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <string>

namespace yoke::bench {

/// Returns the name of the instruction set that yoke's kernels use on this machine.
inline std::string widest_instruction_set() {
  const std::int64_t sets = hwy::SupportedTargets();
  return (sets & HWY_AVX3) != 0 ? "AVX-512" : hwy::TargetName(sets & -sets);
}

}  // namespace yoke::bench
