#pragma once

// The parts of `yoke._native`. It is private: the modules beside it give the package its names, defaults and types.

#include <nanobind/nanobind.h>

namespace yoke::python {

namespace nb = nanobind;

void bind_align(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_events(nb::module_& module);
void bind_heat(nb::module_& module);
void bind_phylo(nb::module_& module);
void bind_solvate(nb::module_& module);

}  // namespace yoke::python
