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

/// Queues the data to be written to a link. Any thread may call any function, and none waits for the peer.
///
/// Messages are written in the order they were posted. Bulk data is written one piece at a time, after the messages
/// posted before it. Later messages may overtake it.
class Outbox {
 public:
  using Attachments = std::span<const std::span<const std::byte>>;

  /// A large array, which is sent as a series of `Piece` messages. The first three fields are those of the `Piece`.
  struct BulkData {
    PayloadKind kind = PayloadKind::argument;
    std::uint64_t id = 0;
    std::uint8_t argument = 0;
    /// The bytes still to be sent. Their owner is released, with no lock held, once they are written or abandoned.
    detail::HostBytes data;
  };

  enum class WriteStatus {
    done,     ///< The caller need do no more: nothing is left, or another thread will write the rest.
    more,     ///< More is queued.
    blocked,  ///< The link is full.
  };

  /// Queues the message whose body `build(builder)` returns. The attachments are copied into its payload, each at an
  /// `aligned` offset.
  template <class Build>
  void post(const Build& build, Attachments attachments = {}) {
    const std::scoped_lock guard(mutex_);
    if (!closed_) append_frame(finish(build(builder_)), attachments);
  }
  void post(BulkData bulk);
  /// Drops the unsent bulk arguments of the task in `slot`. The caller must still hold their owners.
  void withdraw_arguments(std::uint64_t slot);

  /// Writes the queued messages and, if `with_bulk`, one piece of bulk data. Only one thread may ever pass `with_bulk`.
  WriteStatus write_to(Link& link, bool with_bulk);

  /// The size of the queued messages, not counting bulk data.
  std::size_t queued_bytes();
  /// Writes as much of the queued messages as the link accepts at once, followed by a `Goodbye` unless `goodbye` is
  /// empty. Everything else is dropped, including later posts. Only the thread that writes bulk data may call it.
  void close(Link& link, std::string_view goodbye);

 private:
  /// Whether a thread is writing to the link. After `failed` the link is broken, and nothing more is written.
  enum class WriterState { none, busy, failed };

  template <class Table>
  std::span<const std::byte> finish(flatbuffers::Offset<Table> body) {
    builder_.Finish(CreateMessage(builder_, BodyTraits<Table>::enum_value, body.Union()));
    return std::as_bytes(std::span(builder_.GetBufferPointer(), builder_.GetSize()));
  }
  /// Queues a frame and clears the builder. `separate_bytes` is the size of a payload that is not copied to the queue.
  void append_frame(std::span<const std::byte> message, Attachments attachments, std::size_t separate_bytes = 0);
  void queue_next_piece();
  /// Writes more of `unwritten_` and `piece_`. Returns whether both are now fully written.
  bool continue_writing(Link& link);

  std::mutex mutex_;
  Builder builder_;
  std::vector<std::byte> queued_;
  std::list<BulkData> bulk_;
  bool oldest_goes_next_ = false;
  bool closed_ = false;

  // While the state is `busy`, only the writing thread touches the members below.
  std::atomic<WriterState> writer_state_{WriterState::none};
  std::vector<std::byte> frames_;
  std::span<const std::byte> unwritten_;  // the rest of `frames_`
  detail::HostBytes piece_;               // the payload of the last frame in `frames_`
};

}  // namespace yoke::wire
