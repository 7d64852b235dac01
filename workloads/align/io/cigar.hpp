#pragma once

#include <cstdint>

#include "yoke/align/alignment.hpp"

namespace yoke::align {

/// The number of an alignment's columns of each kind.
struct ColumnCounts {
  std::uint64_t matches = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t gap_columns = 0;
  std::uint64_t gaps = 0;  ///< The number of runs of insertions or deletions.

  std::uint64_t edit_distance() const { return mismatches + gap_columns; }
  std::uint64_t columns() const { return matches + edit_distance(); }
};

ColumnCounts count_columns(const Cigar& cigar);

/// Whether the alignment includes letters of both sequences. Formats that report where a query maps require that.
inline bool spans_both(const Alignment& alignment) {
  return alignment.query_begin < alignment.query_end && alignment.target_begin < alignment.target_end;
}

}  // namespace yoke::align
