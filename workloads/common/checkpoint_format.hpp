#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/byte_input.hpp"

namespace yoke::files {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");

/// How a tool's checkpoints begin: eight letters, and a version.
struct CheckpointFormat {
  std::string preamble() const;
  /// Throws `BadInput` unless the file begins with that.
  void read_preamble(ByteInput& input) const;

  std::string_view tool;
  std::string_view magic;
  std::uint32_t version = 1;
};

/// CRC-32.
using Checksum = std::uint32_t;
Checksum checksum_of(std::span<const char> bytes, Checksum of_earlier_bytes = 0);

template <class Plain>
auto chars_of(Plain& value) {
  using Char = std::conditional_t<std::is_const_v<Plain>, const char, char>;
  return std::span<Char>(reinterpret_cast<Char*>(&value), sizeof(value));
}

}  // namespace yoke::files
