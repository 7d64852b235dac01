#pragma once

#include "kernels/backends.hpp"
#include "yoke/registry.hpp"

namespace yoke::solvate::kernels {

/// `choose` is called for each task on a CPU.
void register_kernels(Registry& registry, CpuCode (*choose)());

}  // namespace yoke::solvate::kernels
