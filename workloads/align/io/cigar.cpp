// Spells out a CIGAR.

#include <charconv>

#include "io/fields.hpp"
#include "yoke/align/alignment.hpp"

namespace yoke::align {

void append_field(std::string& text, const Cigar& cigar) {
  if (cigar.empty()) return text.push_back('*');
  constexpr std::size_t max_digits = 10;
  std::array<char, 512> buffer;
  char* end = buffer.data();
  for (const CigarRun& run : cigar) {
    if (end + max_digits >= buffer.data() + buffer.size()) {
      text.append(buffer.data(), end - buffer.data());
      end = buffer.data();
    }
    end = std::to_chars(end, end + max_digits, run.length).ptr;
    *end++ = static_cast<char>(run.edit);
  }
  text.append(buffer.data(), end - buffer.data());
}

std::string to_string(const Cigar& cigar) {
  std::string text;
  append_field(text, cigar);
  return text;
}

}  // namespace yoke::align
