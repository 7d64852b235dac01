#pragma once

#include <string_view>

namespace yoke::solvate {

/// In capitals, as PDB files have it. Empty if unknown.
std::string_view element_symbol(int atomic_number);

/// For topologies that don't say. 0 if unknown.
int guess_atomic_number(std::string_view atom_name, double mass);

}  // namespace yoke::solvate
