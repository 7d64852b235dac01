#include "wire/inbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

namespace yoke::wire {

bool Inbox::read_from(Link& link) {
  if (destination_ && missing_bytes_ >= chunk_.size()) {
    const std::size_t count = link.read({destination_, missing_bytes_});
    advance(count);
    return count > 0;
  }
  const std::size_t count = link.read(chunk_);
  for (std::size_t used = 0; used < count;) {
    const std::size_t step = std::min(missing_bytes_, count - used);
    if (destination_) std::memcpy(destination_, &chunk_[used], step);
    used += step;
    advance(step);
  }
  return count > 0;
}

void Inbox::expect(Part part, void* destination, std::size_t bytes) {
  part_ = part;
  destination_ = static_cast<std::byte*>(destination);
  missing_bytes_ = bytes;
}

void Inbox::advance(std::size_t bytes) {
  if (destination_) destination_ += bytes;
  missing_bytes_ -= bytes;
  while (missing_bytes_ == 0) finish_part();
}

void Inbox::finish_part() {
  const auto [message_bytes, payload_bytes] = prefix_;
  if (part_ == Part::prefix) {
    if (message_bytes == 0 || message_bytes > max_message_bytes || payload_bytes > max_payload_bytes) {
      throw ProtocolError(fmt::format(
          "a frame with a message of {} bytes and a payload of {} is outside the limits, 1 to {} and 0 to {}",
          message_bytes, payload_bytes, max_message_bytes, max_payload_bytes));
    }
    message_.resize(message_bytes / sizeof(std::uint64_t) + 1);
    expect(Part::message, message_.data(), message_bytes);
  } else if (part_ == Part::message) {
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(message_.data()), message_bytes);
    if (!VerifyMessageBuffer(verifier)) throw ProtocolError("a message is malformed");
    if (payload_bytes > 0) payload_ = receiver_.receive_buffer_for(*GetMessage(message_.data()), payload_bytes);
    assert(payload_.bytes.empty() || payload_.bytes.size() == payload_bytes);
    expect(Part::payload, payload_.bytes.empty() ? nullptr : payload_.bytes.data(), payload_bytes);
  } else {
    latest_payload_bytes_ = payload_bytes;
    expect(Part::prefix, &prefix_, sizeof prefix_);
    receiver_.receive(*GetMessage(message_.data()), std::exchange(payload_, {}));
  }
}

}  // namespace yoke::wire
