#pragma once

// The generated message types, the frame format, and the limits that both sides observe.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "protocol_generated.h"

namespace yoke::wire {

static_assert(std::endian::native == std::endian::little, "frames and arrays travel as they lie in memory");

inline constexpr std::uint32_t protocol_version = 1;

/// The start of each frame. It is followed by a `Message` and then by a payload of raw bytes.
struct FramePrefix {
  std::uint32_t message_bytes = 0;
  std::uint32_t payload_bytes = 0;
};

inline constexpr std::size_t max_message_bytes = std::size_t{1} << 20;
/// The total size of one task's tables. The plan needs them whole, so they are always attached, whatever their size.
inline constexpr std::size_t max_table_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_payload_bytes = max_table_bytes + (std::size_t{1} << 20);
/// The largest array that is attached to a message. Larger ones follow in pieces of up to `piece_bytes`.
inline constexpr std::size_t max_attached_bytes = std::size_t{32} << 10;
inline constexpr std::size_t piece_bytes = std::size_t{128} << 10;
inline constexpr std::size_t max_text_bytes = 4096;

// The limits below apply to each client.
inline constexpr std::size_t max_queue_tasks = 4096;
inline constexpr std::size_t max_queue_bytes = std::size_t{256} << 20;
/// Counts buffers and streams together.
inline constexpr std::size_t max_handles = std::size_t{1} << 17;

/// Rounds `offset` up to where the next attachment begins in a payload.
constexpr std::size_t aligned(std::size_t offset) { return (offset + 63) / 64 * 64; }

/// Thrown when the peer sends something that the protocol forbids. It stops the connection.
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace yoke::wire
