#pragma once

#include "yoke/registry.hpp"

namespace yoke::heat::kernels {

enum class CpuKernels { simd, reference };
void register_kernels(Registry& registry, CpuKernels choice);

}  // namespace yoke::heat::kernels
