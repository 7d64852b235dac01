#include "wire/outbox.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace yoke::wire {
namespace {

/// Writes until the link is full, and advances `bytes`. Returns whether all were written.
bool write_what_fits(Link& link, std::span<const std::byte>& bytes) {
  while (!bytes.empty()) {
    const std::size_t count = link.write(bytes);
    if (count == 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

void Outbox::append_frame(std::span<const std::byte> message, Attachments attachments, std::size_t separate_bytes) {
  const auto append = [this](std::span<const std::byte> bytes) {
    queued_.insert(queued_.end(), bytes.begin(), bytes.end());
  };
  std::size_t payload_bytes = separate_bytes;
  for (const std::span<const std::byte> attachment : attachments)
    payload_bytes = aligned(payload_bytes) + attachment.size();
  const FramePrefix prefix{static_cast<std::uint32_t>(message.size()), static_cast<std::uint32_t>(payload_bytes)};
  append(std::as_bytes(std::span(&prefix, 1)));
  append(message);
  builder_.Clear();
  for (const std::size_t start = queued_.size(); const std::span<const std::byte> attachment : attachments) {
    queued_.resize(start + aligned(queued_.size() - start));
    append(attachment);
  }
}

void Outbox::post(BulkData bulk) {
  const std::scoped_lock guard(mutex_);
  if (!closed_ && !bulk.data.bytes.empty()) bulk_.push_back(std::move(bulk));
}

void Outbox::withdraw_arguments(std::uint64_t slot) {
  const std::scoped_lock guard(mutex_);
  bulk_.remove_if([slot](const BulkData& bulk) { return bulk.kind == PayloadKind::argument && bulk.id == slot; });
}

// Alternates between the smallest array and the oldest. So a small array overtakes a large one, but a stream of small
// arrays cannot starve it.
void Outbox::queue_next_piece() {
  oldest_goes_next_ = !oldest_goes_next_;
  const auto bytes_left = [](const BulkData& bulk) { return bulk.data.bytes.size(); };
  const auto bulk = oldest_goes_next_ ? bulk_.begin() : std::ranges::min_element(bulk_, {}, bytes_left);
  std::span<const std::byte>& rest = bulk->data.bytes;
  piece_ = {bulk->data.owner, rest.first(std::min(rest.size(), piece_bytes))};
  rest = rest.subspan(piece_.bytes.size());
  append_frame(finish(CreatePiece(builder_, bulk->kind, bulk->id, bulk->argument)), {}, piece_.bytes.size());
  if (rest.empty()) bulk_.erase(bulk);
}

bool Outbox::continue_writing(Link& link) try {
  return write_what_fits(link, unwritten_) && write_what_fits(link, piece_.bytes);
} catch (...) {
  writer_state_ = WriterState::failed;
  throw;
}

Outbox::WriteStatus Outbox::write_to(Link& link, bool with_bulk) {
  std::unique_lock guard(mutex_);
  if (writer_state_ != WriterState::none || closed_) return WriteStatus::done;
  if (unwritten_.empty() && piece_.bytes.empty()) {
    if (with_bulk && !bulk_.empty()) queue_next_piece();
    if (queued_.empty()) return bulk_.empty() ? WriteStatus::done : WriteStatus::more;
    frames_.swap(queued_);
    queued_.clear();
    if (queued_.capacity() > max_message_bytes) queued_.shrink_to_fit();
    unwritten_ = frames_;
  } else if (!with_bulk) {
    return WriteStatus::done;  // the I/O thread is waiting for the link to become writable
  }
  writer_state_.store(WriterState::busy, std::memory_order_relaxed);
  guard.unlock();

  const bool complete = continue_writing(link);
  if (complete && with_bulk) piece_ = {};

  guard.lock();
  writer_state_.store(WriterState::none, std::memory_order_release);
  if (!complete) return WriteStatus::blocked;
  return queued_.empty() && bulk_.empty() ? WriteStatus::done : WriteStatus::more;
}

std::size_t Outbox::queued_bytes() {
  const std::scoped_lock guard(mutex_);
  return queued_.size();
}

void Outbox::close(Link& link, std::string_view goodbye) {
  std::unique_lock guard(mutex_);
  if (!goodbye.empty()) {
    append_frame(finish(CreateGoodbye(builder_,
                                      builder_.CreateString(goodbye.data(), std::min(goodbye.size(), max_text_bytes)))),
                 {});
  }
  closed_ = true;
  const std::list<BulkData> dropped = std::exchange(bulk_, {});
  const std::vector<std::byte> last_frames = std::exchange(queued_, {});
  guard.unlock();

  while (writer_state_ == WriterState::busy) std::this_thread::yield();  // a write never blocks
  try {
    std::span<const std::byte> last_bytes = last_frames;
    if (writer_state_ == WriterState::none && continue_writing(link)) write_what_fits(link, last_bytes);
  } catch (const IoError&) {
    // The peer is gone, so it needs no goodbye.
  }
  piece_ = {};
}

}  // namespace yoke::wire
