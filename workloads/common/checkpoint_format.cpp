#include "common/checkpoint_format.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "yoke/error.hpp"

namespace yoke::files {

std::string CheckpointFormat::preamble() const {
  return std::string(magic).append(chars_of(version).data(), sizeof(version));
}

std::uint32_t CheckpointFormat::read_preamble(ByteInput& input) const {
  std::string start(magic.size(), '\0');
  start.resize(input.read_some(start));
  if (!magic.starts_with(start)) throw BadInput(fmt::format("{} is not a checkpoint of {}", input.origin(), tool));
  std::uint32_t stored = 0;
  input.read(chars_of(stored));
  if (stored >= 1 && stored <= version) return stored;
  throw BadInput(
      fmt::format("{} is a checkpoint of version {}, and this release reads up to version {}; use a later release",
                  input.origin(), stored, version));
}

Checksum checksum_of(std::span<const char> bytes, Checksum of_earlier_bytes) {
  if (bytes.empty()) return of_earlier_bytes;  // zlib takes a null pointer to mean a fresh start
  return crc32_z(of_earlier_bytes, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace yoke::files
