#pragma once

// Parses a file into its program units.

#include <memory>

#include "frontend/declarations.hpp"

namespace yoke::dvmh {

/// Parses statements into units, with their declarations and mappings. Every name of an executable statement then has a
/// symbol. `find_module` is asked only for the modules that the file does not define.
///
/// It expects source that gfortran accepts, and passes over what it has no use for. Throws `CompileError`.
std::unique_ptr<SourceFile> parse_units(std::vector<SourceText> source, const FindModule& find_module);

}  // namespace yoke::dvmh
