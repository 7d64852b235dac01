#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "yoke/align/writer.hpp"

namespace yoke::align {

/// The header of a SAM or BAM file, and its list of reference sequences.
struct SamHeader {
  struct Reference {
    std::string name;
    std::uint32_t length;
  };

  std::string text;
  std::vector<Reference> references;
  /// For each target, the number of its `@SQ` line. An empty target has -1, because SAM cannot list it.
  std::vector<std::int32_t> reference_ids;
};

/// Throws `BadInput` if SAM forbids a target's name, or if two different sequences have the same name.
SamHeader make_sam_header(const WriterOptions& options);

/// Throws `BadInput` if SAM forbids the name of the query at `index`.
void check_sam_query_name(const std::string& name, std::size_t index);

}  // namespace yoke::align
