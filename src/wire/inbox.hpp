#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "wire/link.hpp"
#include "wire/protocol.hpp"

namespace yoke::wire {

/// Where a frame's payload goes. With no bytes, it is skipped.
struct ReceiveBuffer {
  std::shared_ptr<void> owner;
  std::span<std::byte> bytes;
};

/// Takes a connection's messages, one at a time and in order. They are well formed, but may say anything. What it
/// throws ends the connection.
class Receiver {
 public:
  /// Called first, if the frame has a payload.
  virtual ReceiveBuffer receive_buffer_for(const Message& message, std::size_t bytes) = 0;
  virtual void receive(const Message& message, const ReceiveBuffer& payload) = 0;
  /// False if nothing urgent can come before the next `flush`. Any thread may ask.
  virtual bool expects_input() { return true; }

 protected:
  ~Receiver() = default;
};

/// Cuts a link's input into frames. Large payloads go straight from the link to their place.
class Inbox {
 public:
  explicit Inbox(Receiver& receiver) : receiver_(receiver) {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;

  /// Reads once, and delivers each frame that is then complete. Says whether any bytes came. Throws `ProtocolError`.
  bool read_from(Link& link);

  /// Whether more is most likely on its way.
  bool in_bulk_transfer() const { return inside_frame() || latest_payload_bytes_ >= piece_bytes; }
  bool inside_frame() const { return part_ != Part::prefix || missing_bytes_ < sizeof prefix_; }
  /// Lets go of a payload that will never be complete.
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
