#include "io/cigar.hpp"

#include <fmt/format.h>

namespace yoke::align {

std::string to_string(const Cigar& cigar) {
  if (cigar.empty()) return "*";
  std::string text;
  for (const CigarRun& run : cigar) {
    const fmt::format_int length(run.length);
    text.append(length.data(), length.size());
    text += static_cast<char>(run.edit);
  }
  return text;
}

ColumnCounts count_columns(const Cigar& cigar) {
  ColumnCounts counts;
  for (const CigarRun& run : cigar) {
    switch (run.edit) {
      case Edit::match: counts.matches += run.length; break;
      case Edit::mismatch: counts.mismatches += run.length; break;
      case Edit::insertion:
      case Edit::deletion:
        counts.gap_columns += run.length;
        ++counts.gaps;
        break;
    }
  }
  return counts;
}

}  // namespace yoke::align
