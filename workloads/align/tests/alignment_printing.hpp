#pragma once

#include <ostream>

#include "yoke/align/alignment.hpp"

namespace yoke::align {

inline std::ostream& operator<<(std::ostream& out, const Alignment& alignment) {
  return out << alignment.score << static_cast<char>(alignment.strand) << " query " << alignment.query_begin << '-'
             << alignment.query_end << " target " << alignment.target_begin << '-' << alignment.target_end << ' '
             << to_string(alignment.cigar);
}

}  // namespace yoke::align
