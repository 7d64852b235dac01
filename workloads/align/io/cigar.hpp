#pragma once

#include <cstdint>

#include "yoke/align/alignment.hpp"

namespace yoke::align {

/// An alignment's columns, by kind.
struct ColumnCounts {
  std::uint64_t matches = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t gap_columns = 0;
  std::uint64_t gaps = 0;  ///< Runs of insertions or of deletions.

  std::uint64_t edit_distance() const { return mismatches + gap_columns; }
  std::uint64_t columns() const { return matches + edit_distance(); }
};

ColumnCounts count_columns(const Cigar& cigar);

/// Whether the alignment takes letters from both sequences. Formats that report where a query lies need that.
inline bool spans_both(const Alignment& alignment) {
  return alignment.query_begin < alignment.query_end && alignment.target_begin < alignment.target_end;
}

}  // namespace yoke::align
