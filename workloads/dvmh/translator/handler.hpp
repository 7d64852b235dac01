#pragma once

#include "translator/listing.hpp"
#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// Writes a loop's handler for cores: a subroutine that runs the user's body over a range of the indices. It belongs
/// in the module of the loop's unit, or else at the top level.
///
/// Throws `Obstacle` if the handler cannot repeat a declaration that the body needs.
Listing write_handler(const ParallelLoop& loop, const std::string& name, Analyses& analyses);

/// Returns the text of a statement function. Programs define `number_of_processors` and its kin that way for plain
/// compilers, and here those get the real values.
std::string statement_function_text(const Statement& definition);

}  // namespace yoke::dvmh
