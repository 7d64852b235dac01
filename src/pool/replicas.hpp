#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/backend.hpp"
#include "core/waiting.hpp"
#include "pool/backup.hpp"

namespace yoke::pool {

/// The copies of one read-only array on the devices of a pool. Any thread may call any function.
class Replicas {
 public:
  /// Returns the next bytes of the array. If it is empty, the array is all zeros.
  using NextPiece = std::function<detail::HostBytes()>;

  Replicas(std::size_t bytes, std::size_t element_bytes, std::string_view name)
      : bytes_(bytes), element_bytes_(element_bytes), name_(name) {}

  std::size_t bytes() const { return bytes_; }

  /// Takes the whole array into a backup on the host. Returns false, and takes nothing, if there is no room for one.
  /// It may be called only before the first copy.
  bool back_up(const NextPiece& next_piece);
  /// Returns a `NextPiece` that reads the backup from its start.
  NextPiece backup_pieces() const;

  /// Copies the array to `devices`, and leaves out those that are lost or lack room. Throws if that leaves none.
  void copy_to(std::span<const Device> devices, const NextPiece& next_piece);
  /// Copies the array to `device` from the backup, or else from a device that has it. Gives up once `is_wanted` returns
  /// false.
  void copy_to_newcomer(const Device& device, const std::function<bool()>& is_wanted);

  std::optional<detail::DeviceBytes> on(const Device& device) const;
  bool is_on(const Device& device) const { return on(device).has_value(); }
  /// Returns whether the device has still to get its copy, because no attempt at one has ended.
  bool is_due_on(const Device& device) const;

 private:
  detail::HostBytes checked_piece(const NextPiece& next_piece, std::size_t offset) const;
  /// Returns a `NextPiece` that downloads the array from a device.
  NextPiece downloaded_pieces() const;

  const std::size_t bytes_;
  const std::size_t element_bytes_;
  const std::string name_;
  bool is_all_zeros_ = false;
  std::unique_ptr<Backup> backup_;
  mutable detail::SpinLock lock_;
  /// Has an entry for each device on which an attempt has ended. It is empty if the attempt failed.
  std::map<std::shared_ptr<detail::Backend>, std::optional<detail::DeviceBytes>> copies_;
};

/// The handle behind a `Replicated` array. Its owner is the pool.
struct ReplicatedHandle final : detail::BufferHandle {
  ReplicatedHandle(std::shared_ptr<detail::Backend> pool, std::shared_ptr<Replicas> copies)
      : BufferHandle(std::move(pool)), replicas(std::move(copies)) {
    read_only = true;
  }

  std::shared_ptr<Replicas> replicas;
};

/// Returns a `NextPiece` that copies `contents` bit by bit.
Replicas::NextPiece pieces_of(std::span<const std::byte> contents);

}  // namespace yoke::pool
