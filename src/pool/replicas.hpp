#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/backend.hpp"
#include "core/waiting.hpp"

namespace yoke::pool {

/// The copies of one read-only array on the devices of a pool. Any thread may call any function.
class Replicas {
 public:
  /// Returns the next bytes of the array. If it is empty, the array is all zeros.
  using NextPiece = std::function<detail::HostBytes()>;

  Replicas(std::size_t bytes, std::size_t element_bytes, std::string_view name)
      : bytes_(bytes), element_bytes_(element_bytes), name_(name) {}

  /// Copies the array to `devices`, and leaves out those that are lost or lack room. Throws if that leaves none.
  void copy_to(std::span<const Device> devices, const NextPiece& next_piece);
  /// Copies the array to `device` from one that has it. Gives up once `is_wanted` returns false.
  void copy_to_newcomer(const Device& device, const std::function<bool()>& is_wanted);

  std::optional<detail::DeviceBytes> on(const Device& device) const;
  bool is_on(const Device& device) const { return on(device).has_value(); }
  /// Returns whether a copy to the device has been tried.
  bool knows(const Device& device) const;

 private:
  const std::size_t bytes_;
  const std::size_t element_bytes_;
  const std::string name_;
  mutable detail::SpinLock lock_;
  std::map<std::shared_ptr<detail::Backend>, std::optional<detail::DeviceBytes>> copies_;
};

/// The handle behind a `Replicated` array of a pool with several devices. Its owner is the pool.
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
