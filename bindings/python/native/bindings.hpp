#pragma once

// Each function adds one part of the private module `yoke._native`. The package's Python modules build the public
// names, defaults and types on top of it.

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
