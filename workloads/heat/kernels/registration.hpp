#pragma once

#include "yoke/registry.hpp"

namespace yoke::heat::kernels {

enum class CpuKernels { simd, reference };
/// Registers the kernels with the chosen CPU back end. The tests use it to get the reference.
void register_kernels(Registry& registry, CpuKernels choice);

}  // namespace yoke::heat::kernels
