#pragma once

// The format of an alignment in the result of `trace_pairs`: a header, and then one 32-bit word for each CIGAR run.

#include <cstddef>
#include <cstdint>

#include "yoke/align/sequence.hpp"

namespace yoke::align::kernels {

struct PackedHeader {
  std::uint32_t index;  ///< The index of the pair.
  std::int32_t score;
  std::uint32_t query_begin;
  std::uint32_t query_end;
  std::uint32_t target_begin;
  std::uint32_t target_end;
  std::uint32_t runs;
};
inline constexpr std::size_t header_words = sizeof(PackedHeader) / sizeof(std::uint32_t);

enum class PackedEdit : std::uint8_t { match, mismatch, insertion, deletion };

static_assert(max_sequence_length < 1U << 30);
constexpr std::uint32_t packed_run(PackedEdit edit, std::uint32_t length) {
  return length << 2 | static_cast<std::uint32_t>(edit);
}
constexpr PackedEdit run_edit(std::uint32_t run) { return static_cast<PackedEdit>(run & 3); }
constexpr std::uint32_t run_length(std::uint32_t run) { return run >> 2; }

}  // namespace yoke::align::kernels
