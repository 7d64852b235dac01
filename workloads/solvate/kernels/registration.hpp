#pragma once

#include "kernels/backends.hpp"
#include "yoke/registry.hpp"

namespace yoke::solvate::kernels {

/// Registers the kernels with the CPU back end that `choose` returns. It is called for each task, so that tests can
/// switch the instruction set.
void register_kernels(Registry& registry, CpuCode (*choose)());
/// Registers only the kernels of the periodic box.
void register_box_kernels(Registry& registry, CpuCode (*choose)());

}  // namespace yoke::solvate::kernels
