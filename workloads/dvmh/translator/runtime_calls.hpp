#pragma once

// Writes the calls by which a program maps its arrays and starts its loops. `dvmh.f90` declares what they call.

#include "translator/listing.hpp"
#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// Returns `statement`, under the condition that the named arrays have storage, where they might not.
std::string if_existing(const std::vector<std::string>& arrays, Scope& scope, const std::string& statement);

/// Returns the statements that give an array or a template its mapping, unless it has one. With `remaps`, they replace
/// the one that it has.
std::vector<std::string> mapping_calls(const std::string& name, const Mapping& mapping, Scope& scope, bool remaps);

/// The names of a loop's handlers, and the devices that its region allows.
struct LoopCode {
  std::string handler;
  std::string gpu_handler;  ///< Empty if there is none.
  bool allows_cores = true;
};

/// Returns the statements that run a loop.
std::vector<std::string> loop_calls(const ParallelLoop& loop, const LoopCode& code);

}  // namespace yoke::dvmh
