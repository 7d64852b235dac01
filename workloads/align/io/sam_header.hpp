#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "yoke/align/writer.hpp"

namespace yoke::align {

struct SamHeader {
  struct Reference {
    std::string name;
    std::uint32_t length;
  };

  std::string text;
  std::vector<Reference> references;
  /// By target index: the number of its `@SQ` line, or -1 for an empty target, which SAM cannot list.
  std::vector<std::int32_t> reference_ids;
};

/// Throws `BadInput` at a target name that SAM forbids, or that two different sequences bear.
SamHeader make_sam_header(const WriterOptions& options);

/// Throws `BadInput` if SAM forbids the name of the query at `index`.
void check_sam_query_name(const std::string& name, std::size_t index);

}  // namespace yoke::align
