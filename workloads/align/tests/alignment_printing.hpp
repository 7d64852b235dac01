#pragma once

#include <ostream>

#include "yoke/align/alignment.hpp"

namespace yoke::align {

/// Prints an alignment in the form that tests compare, such as "12+ query 2-8 target 0-6 6=".
inline std::ostream& operator<<(std::ostream& out, const Alignment& alignment) {
  return out << alignment.score << static_cast<char>(alignment.strand) << " query " << alignment.query_begin << '-'
             << alignment.query_end << " target " << alignment.target_begin << '-' << alignment.target_end << ' '
             << to_string(alignment.cigar);
}

}  // namespace yoke::align
