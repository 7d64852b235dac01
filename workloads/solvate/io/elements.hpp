#pragma once

#include <string_view>

namespace yoke::solvate {

/// Returns an element's symbol in upper case, as PDB files have it, or an empty string if the element is unknown.
std::string_view element_symbol(int atomic_number);

/// Guesses an atom's element, for topologies that don't state it. Returns 0 if there is no good guess.
int guess_atomic_number(std::string_view atom_name, double mass);

}  // namespace yoke::solvate
