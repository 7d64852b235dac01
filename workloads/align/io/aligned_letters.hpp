#pragma once

// Looks up the letters that a hit aligns.

#include <cstddef>
#include <string>
#include <string_view>

#include "yoke/align/summary.hpp"

namespace yoke::align {

/// Returns `letters` from `begin` to `end`. Positions from its length on continue at its start, as around a circle.
std::string letters_around(std::string_view letters, std::size_t begin, std::size_t end);

/// Returns the rows of the CIGAR's columns, without any unaligned ends.
AlignedRows rows_of_cigar(const Hit& hit);

/// Whether the hit's ranges hold any letter other than A, C, G, T and U.
bool has_ambiguous_bases(const Hit& hit);

/// Whether the alignment includes letters of both sequences. Formats that report where a query maps require that.
inline bool spans_both(const Alignment& alignment) {
  return alignment.query_begin < alignment.query_end && alignment.target_begin < alignment.target_end;
}

}  // namespace yoke::align
