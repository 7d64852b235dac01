#pragma once

#include <cstdint>
#include <string>

namespace yoke::testing {

/// Returns a valid Fortran program of `cases` subroutines, each with random mappings, loops and sequential statements.
/// It prints a line of checksums for each. Its directives may leave out what a loop needs, which must not change those.
std::string random_program(std::uint64_t seed, int cases);

}  // namespace yoke::testing
