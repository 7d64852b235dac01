#pragma once

// The messages, their frames, and the limits that both sides keep.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "protocol_generated.h"

namespace yoke::wire {

static_assert(std::endian::native == std::endian::little, "frames and arrays travel as they lie in memory");

inline constexpr std::uint32_t protocol_version = 1;

/// Begins each frame. A `Message` follows, and then its payload of raw bytes.
struct FramePrefix {
  std::uint32_t message_bytes = 0;
  std::uint32_t payload_bytes = 0;
};

inline constexpr std::size_t max_message_bytes = std::size_t{1} << 20;
/// Of one task. A plan needs them whole, so they are attached whatever their size.
inline constexpr std::size_t max_table_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_payload_bytes = max_table_bytes + (std::size_t{1} << 20);
/// Larger arrays follow in pieces.
inline constexpr std::size_t max_attached_bytes = std::size_t{32} << 10;
inline constexpr std::size_t piece_bytes = std::size_t{128} << 10;
inline constexpr std::size_t max_text_bytes = 4096;

// For each client.
inline constexpr std::size_t max_queue_tasks = 4096;
inline constexpr std::size_t max_queue_bytes = std::size_t{256} << 20;
/// Buffers and streams.
inline constexpr std::size_t max_handles = std::size_t{1} << 17;

/// Where the next attachment begins in a payload.
constexpr std::size_t aligned(std::size_t offset) { return (offset + 63) / 64 * 64; }

/// The peer has sent what the protocol forbids. The connection ends.
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace yoke::wire
