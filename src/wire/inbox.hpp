#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "wire/link.hpp"
#include "wire/protocol.hpp"

namespace yoke::wire {

/// The memory that a frame's payload is read into. If `bytes` is empty, the payload is discarded.
struct ReceiveBuffer {
  std::shared_ptr<void> owner;
  std::span<std::byte> bytes;
};

/// Handles a connection's incoming messages, one at a time and in order. Each is a valid FlatBuffer, but its contents
/// are untrusted. An exception from a handler stops the connection.
class Receiver {
 public:
  /// Returns the memory for a payload of `bytes`. It is called before `receive`, and only if the frame has a payload.
  virtual ReceiveBuffer receive_buffer_for(const Message& message, std::size_t bytes) = 0;
  virtual void receive(const Message& message, const ReceiveBuffer& payload) = 0;
  /// Returns false if no urgent input can arrive before the next `Connection::flush`. Any thread may call it.
  virtual bool expects_input() { return true; }

 protected:
  ~Receiver() = default;
};

/// Parses a link's input into frames for a `Receiver`. Large payloads are read straight into their `ReceiveBuffer`.
class Inbox {
 public:
  explicit Inbox(Receiver& receiver) : receiver_(receiver) {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;

  /// Reads from the link once and delivers every frame that this completes. Returns whether any bytes arrived. Throws
  /// `ProtocolError` for a malformed frame.
  bool read_from(Link& link);

  /// Whether more input is likely to follow at once: a frame is incomplete, or the last one held a full piece.
  bool in_bulk_transfer() const { return inside_frame() || latest_payload_bytes_ >= piece_bytes; }
  bool inside_frame() const { return part_ != Part::prefix || missing_bytes_ < sizeof prefix_; }
  /// Releases the buffer of an incomplete payload, once the connection has stopped.
  void abandon() { payload_ = {}; }

 private:
  enum class Part { prefix, message, payload };

  void expect(Part part, void* destination, std::size_t bytes);
  void advance(std::size_t bytes);
  void finish_part();

  Receiver& receiver_;
  Part part_ = Part::prefix;
  FramePrefix prefix_;
  std::vector<std::uint64_t> message_;  // aligned, as FlatBuffers needs
  ReceiveBuffer payload_;
  std::size_t latest_payload_bytes_ = 0;
  std::byte* destination_ = reinterpret_cast<std::byte*>(&prefix_);
  std::size_t missing_bytes_ = sizeof prefix_;
  std::array<std::byte, 4096> chunk_;
};

}  // namespace yoke::wire
