#pragma once

// Translates the executable statements of one unit.

#include "translator/array_assignment.hpp"
#include "translator/cuda_handler.hpp"
#include "translator/listing.hpp"
#include "translator/unit_mappings.hpp"

namespace yoke::dvmh {

/// What the translations of a file's units have in common.
struct FileState {
  Analyses analyses;
  bool makes_gpu_code;
  /// The handlers that belong in each module. Those under null belong at the top level.
  std::map<const Scope*, Listing> handlers;
  CudaFile cuda;
  std::vector<std::string> messages;
  std::vector<std::unique_ptr<AssignmentLoop>> assignment_loops;  ///< The analyses refer to these.
};

struct TranslatedBody {
  Listing listing;
  std::vector<std::string> externals;  ///< The handlers that the unit must declare.
  bool calls_library = false;
};

TranslatedBody translate_body(Scope& unit, UnitMappings& mappings, FileState& file);

}  // namespace yoke::dvmh
