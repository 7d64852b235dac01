#include "core/json_text.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

namespace yoke::detail {
namespace {

/// The bytes of the UTF-8 character that `text` starts with, or 0 if it is malformed.
std::size_t character_bytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(first));
  if (bytes == 0) return 1;
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return 0;

  char32_t code = first & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if (std::countl_one(static_cast<unsigned char>(next)) != 1) return 0;
    code = code << 6 | (static_cast<unsigned char>(next) & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least_code{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least_code[bytes - 2] && code <= 0x10FFFF && !surrogate ? bytes : 0;
}

}  // namespace

std::string json_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t bytes = character_bytes(text);
    const unsigned first = static_cast<unsigned char>(text.front());
    if (bytes == 0 || first < ' ' || first == '"' || first == '\\') {
      escaped += fmt::format("\\u{:04x}", bytes == 0 ? 0xFFFDU : first);
    } else {
      escaped += text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return escaped;
}

}  // namespace yoke::detail
