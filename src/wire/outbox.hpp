#pragma once

#include <atomic>
#include <cstddef>
#include <list>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "wire/link.hpp"
#include "wire/protocol.hpp"
#include "yoke/detail/erased.hpp"

namespace yoke::wire {

using Builder = flatbuffers::FlatBufferBuilder;

/// What waits to be written to a link. Any thread may call any function, and none waits for the peer.
///
/// Messages keep their order. Bulk data goes a piece at a time after the messages that were posted before it, and later
/// messages pass it.
class Outbox {
 public:
  using Attachments = std::span<const std::span<const std::byte>>;

  struct BulkData {
    PayloadKind kind = PayloadKind::argument;
    std::uint64_t id = 0;
    std::uint8_t argument = 0;
    /// What is left. Its owner is let go, with no lock held, when it has been written or never will be.
    detail::HostBytes data;
  };

  enum class WriteStatus {
    done,  ///< Nothing is left, or another thread is writing and will see to it.
    more,
    blocked,
  };

  /// `build(builder)` returns the message's body. The attachments are copied, each aligned, into its payload.
  template <class Build>
  void post(const Build& build, Attachments attachments = {}) {
    const std::scoped_lock guard(mutex_);
    if (!closed_) append_frame(finish(build(builder_)), attachments);
  }
  void post(BulkData bulk);
  /// Takes back the rest of a task's arguments. The caller must still hold their owners.
  void withdraw_arguments(std::uint64_t slot);

  /// Writes the waiting messages, and one piece if `with_bulk`. Only one thread may ask for that.
  WriteStatus write_to(Link& link, bool with_bulk);

  /// Of messages.
  std::size_t queued_bytes();
  bool has_bulk();
  /// Writes as much of the waiting messages as the link takes at once, and last a `goodbye` unless that is empty. Drops
  /// all else, now and later. Only the thread that writes bulk data may call it.
  void close(Link& link, std::string_view goodbye);

 private:
  /// Once one has failed, the link is broken, and nobody need write again.
  enum class WriterState { none, busy, failed };

  template <class Table>
  std::span<const std::byte> finish(flatbuffers::Offset<Table> body) {
    builder_.Finish(CreateMessage(builder_, BodyTraits<Table>::enum_value, body.Union()));
    return std::as_bytes(std::span(builder_.GetBufferPointer(), builder_.GetSize()));
  }
  /// Clears the builder too. `separate_bytes` of payload are written separately.
  void append_frame(std::span<const std::byte> message, Attachments attachments, std::size_t separate_bytes = 0);
  void queue_next_piece();
  /// Says whether the frames that have been begun are complete.
  bool continue_writing(Link& link);

  std::mutex mutex_;
  Builder builder_;
  std::vector<std::byte> queued_;
  std::list<BulkData> bulk_;
  bool oldest_goes_next_ = false;
  bool closed_ = false;

  // While a writer is busy, only it touches what follows.
  std::atomic<WriterState> writer_state_{WriterState::none};
  std::vector<std::byte> frames_;
  std::span<const std::byte> unwritten_;  // of `frames_`
  detail::HostBytes piece_;               // the last frame's payload
};

}  // namespace yoke::wire
