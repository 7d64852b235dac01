#pragma once

#include <memory>
#include <vector>

#include "core/backend.hpp"
#include "pool/replicas.hpp"
#include "yoke/pool.hpp"

namespace yoke::pool {

/// Makes a pool look like one device. It holds the rules that do not depend on the number of devices: the buffers are
/// replicated and read-only, and there are no streams.
class PoolBackendBase : public detail::Backend, public std::enable_shared_from_this<PoolBackendBase> {
 public:
  /// Returns the devices that the pool began with.
  std::span<const Device> devices() const { return devices_; }
  std::shared_ptr<detail::BufferHandle> replicate(std::shared_ptr<Replicas> replicas,
                                                  const Replicas::NextPiece& next_piece);

  std::shared_ptr<detail::BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) override;

  // A pool has none of these, so they throw `InvalidOperation`.
  std::shared_ptr<detail::StreamHandle> open_stream() override;
  bool publish(std::string_view name, const detail::DeviceBytes& bytes, const detail::Parameter& element) override;
  std::optional<detail::DeviceBytes> find(std::string_view name, const detail::Parameter& element) override;

 protected:
  explicit PoolBackendBase(std::span<const Pool::Member> members);

 private:
  virtual void copy_to_devices(const std::shared_ptr<Replicas>& replicas, const Replicas::NextPiece& next_piece) = 0;

  std::vector<Device> devices_;
};

}  // namespace yoke::pool
