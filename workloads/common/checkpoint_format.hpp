#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/byte_input.hpp"

namespace yoke::files {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");

/// Describes the preamble of a tool's checkpoint files: eight magic letters, followed by a version number.
struct CheckpointFormat {
  std::string preamble() const;
  /// Reads the preamble, and returns the file's version. Throws `BadInput` if the magic letters differ, or the version
  /// is not from 1 to `version`.
  std::uint32_t read_preamble(ByteInput& input) const;

  std::string_view tool;
  std::string_view magic;
  std::uint32_t version = 1;
};

using Checksum = std::uint32_t;

/// Returns the CRC-32 of `bytes`. To checksum data in pieces, pass the result for the earlier pieces.
Checksum checksum_of(std::span<const char> bytes, Checksum of_earlier_bytes = 0);

/// Views the memory of `value` as bytes, for reading or writing.
template <class Plain>
auto chars_of(Plain& value) {
  using Char = std::conditional_t<std::is_const_v<Plain>, const char, char>;
  return std::span<Char>(reinterpret_cast<Char*>(&value), sizeof(value));
}

}  // namespace yoke::files
