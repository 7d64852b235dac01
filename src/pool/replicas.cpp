#include "pool/replicas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "core/builtin_kernels.hpp"

namespace yoke::pool {
namespace {

constexpr std::size_t max_piece_bytes = std::size_t{4} << 20;

/// One device's copy, while it is being made.
struct Replica {
  /// Waits until the unfinished writes carry at most `max_bytes`.
  void await_writes(std::size_t max_bytes) {
    for (; bytes_in_flight > max_bytes; writes.pop_front()) {
      writes.front().first.wait();
      bytes_in_flight -= writes.front().second;
    }
  }

  /// Uses the device's published buffer of this name and size, if there is one. Returns whether there is.
  bool adopt_published(std::string_view name, std::size_t bytes) {
    const std::optional<Buffer<std::byte>> found = name.empty() ? std::nullopt : device.find<std::byte>(name);
    if (!found || found->size() != bytes) return false;
    buffer = found;
    return true;
  }

  Device device;
  std::optional<Buffer<std::byte>> buffer = Buffer<std::byte>();  ///< Empty once the device is left out.
  bool needs_data = true;
  std::deque<std::pair<Event, std::size_t>> writes;  ///< Each has its size.
  std::size_t bytes_in_flight = 0;
};

/// Calls `step` on each replica that needs data. It leaves out a device that is lost or lacks room, and throws if none
/// is left.
template <class Step>
void for_each_unfilled(std::vector<Replica>& replicas, const Step& step) {
  for (Replica& replica : replicas) {
    try {
      if (replica.needs_data) step(replica);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_lost && error.code() != ErrorCode::out_of_memory) throw;
      replica.buffer.reset();
      replica.needs_data = false;
      if (std::ranges::none_of(replicas, [](const Replica& any) { return any.buffer.has_value(); })) throw;
    }
  }
}

}  // namespace

detail::HostBytes Replicas::checked_piece(const NextPiece& next_piece, std::size_t offset) const {
  detail::HostBytes piece = next_piece();
  if (!piece.bytes.empty() && piece.bytes.size() <= bytes_ - offset) return piece;
  throw InvalidArgument(fmt::format("a piece of {} elements came when {} were missing",
                                    piece.bytes.size() / element_bytes_, (bytes_ - offset) / element_bytes_));
}

bool Replicas::back_up(const NextPiece& next_piece) {
  is_all_zeros_ = !next_piece;
  if (is_all_zeros_) return true;
  backup_ = Backup::with_room_for(bytes_);
  for (std::size_t offset = 0; backup_ && offset < bytes_;) {
    const detail::HostBytes piece = checked_piece(next_piece, offset);
    backup_->append(piece.bytes);
    offset += piece.bytes.size();
  }
  return backup_ != nullptr;
}

Replicas::NextPiece Replicas::backup_pieces() const {
  if (is_all_zeros_) return nullptr;
  return [this, offset = std::size_t{0}]() mutable {
    const std::size_t bytes = std::min(max_piece_bytes, bytes_ - offset);
    return HostData<std::byte>(backup_->read(std::exchange(offset, offset + bytes), bytes)).erased();
  };
}

void Replicas::copy_to(std::span<const Device> devices, const NextPiece& next_piece) try {
  std::vector<Replica> replicas;
  for (const Device& device : devices) replicas.push_back({device});
  for_each_unfilled(replicas, [&](Replica& replica) {
    replica.needs_data = !replica.adopt_published(name_, bytes_);
    if (replica.needs_data) replica.buffer = replica.device.allocate<std::byte>(bytes_);
  });

  for (std::size_t offset = 0; next_piece && offset < bytes_ && std::ranges::any_of(replicas, &Replica::needs_data);) {
    const detail::HostBytes piece = checked_piece(next_piece, offset);
    for_each_unfilled(replicas, [&](Replica& replica) {
      // A distant server gets many pieces in each round trip.
      replica.await_writes(replica.device.info().is_remote ? 4 * max_piece_bytes : 0);
      const Event write = replica.device.submit(
          Task<void>({.signature = {detail::copy_kernel.name, decltype(detail::copy_kernel)::parameters},
                      .arguments = {piece, replica.buffer->slice(offset, piece.bytes.size()).erased()}}));
      replica.writes.emplace_back(write, piece.bytes.size());
      replica.bytes_in_flight += piece.bytes.size();
    });
    offset += piece.bytes.size();
  }
  for_each_unfilled(replicas, [&](Replica& replica) {
    replica.await_writes(0);
    // If another client published the name first, use its copy and drop ours.
    if (!name_.empty() && !replica.device.publish(name_, *replica.buffer)) replica.adopt_published(name_, bytes_);
  });

  const std::scoped_lock guard(lock_);
  for (const Replica& replica : replicas) {
    std::optional<detail::DeviceBytes>& copy = copies_[replica.device.erased()];
    if (!replica.buffer) continue;
    copy = replica.buffer->erased();
    copy->handle->read_only = true;
  }
} catch (...) {
  const std::scoped_lock guard(lock_);
  for (const Device& device : devices) copies_.emplace(device.erased(), std::nullopt);
  throw;
}

Replicas::NextPiece Replicas::downloaded_pieces() const {
  std::unique_lock guard(lock_);
  const auto copies = copies_;
  guard.unlock();
  std::optional<detail::DeviceBytes> source;
  for (const auto& [device, copy] : copies) {
    if (copy && !device->loss() && (!source || !device->is_silent())) source = copy;
  }
  return [this, source, offset = std::size_t{0}]() mutable {
    if (!source) throw DeviceLost("every device that had the replicated data is lost");
    const std::size_t bytes = std::min(max_piece_bytes, bytes_ - offset);
    const Buffer<std::byte> piece = Buffer<std::byte>(*source).slice(std::exchange(offset, offset + bytes), bytes);
    return HostData<std::byte>(Device(source->handle->owner()).download(piece).get()).erased();
  };
}

void Replicas::copy_to_newcomer(const Device& device, const std::function<bool()>& is_wanted) {
  const NextPiece next_piece = backup_ || is_all_zeros_ ? backup_pieces() : downloaded_pieces();
  const auto next_if_wanted = [&] {
    if (!is_wanted()) throw Cancelled("the replicated data is no longer needed");
    return next_piece();
  };
  copy_to({&device, 1}, next_piece ? NextPiece(next_if_wanted) : nullptr);
}

std::optional<detail::DeviceBytes> Replicas::on(const Device& device) const {
  const std::shared_ptr<detail::Backend>& backend = device.erased();
  const std::scoped_lock guard(lock_);
  const auto found = copies_.find(backend);
  return found == copies_.end() ? std::nullopt : found->second;
}

bool Replicas::is_due_on(const Device& device) const {
  const std::shared_ptr<detail::Backend>& backend = device.erased();
  const std::scoped_lock guard(lock_);
  return !copies_.contains(backend);
}

Replicas::NextPiece pieces_of(std::span<const std::byte> contents) {
  if (contents.empty()) return nullptr;
  return [contents]() mutable {
    const std::span<const std::byte> piece = contents.first(std::min(contents.size(), max_piece_bytes));
    contents = contents.subspan(piece.size());
    return HostData<std::byte>(std::vector(piece.begin(), piece.end())).erased();
  };
}

}  // namespace yoke::pool
