// Spells out a CIGAR.

#include <fmt/format.h>

#include "yoke/align/alignment.hpp"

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

}  // namespace yoke::align
