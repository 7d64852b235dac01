#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "core/backend.hpp"
#include "pool/router.hpp"

namespace yoke::pool {

/// Makes a pool of several devices look like one device, whose buffers are replicated. It owns the router's thread.
class PoolBackend final : public detail::Backend, public std::enable_shared_from_this<PoolBackend> {
 public:
  explicit PoolBackend(detail::PoolContents& contents);
  PoolBackend(const PoolBackend&) = delete;
  PoolBackend& operator=(const PoolBackend&) = delete;
  ~PoolBackend() override;

  Router& router() const { return *router_; }
  /// Returns the devices that the pool began with.
  std::span<const Device> devices() const { return devices_; }
  std::vector<DeviceStatus> statuses();
  std::shared_ptr<detail::BufferHandle> replicate(std::shared_ptr<Replicas> replicas,
                                                  const Replicas::NextPiece& next_piece);

  /// Gives the threads of all devices, and the memory of the largest.
  DeviceInfo info() const override { return info_; }
  DeviceStatus status() override;
  detail::Signature signature_of(std::string_view kernel) override;
  std::shared_ptr<detail::BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) override;
  std::shared_ptr<detail::EventState> submit(detail::Call&& call, const std::shared_ptr<detail::StreamHandle>& stream,
                                             detail::Submission how) override;

  // A pool has none of these, so they throw `InvalidOperation`.
  std::shared_ptr<detail::StreamHandle> open_stream() override;
  bool publish(std::string_view name, const detail::DeviceBytes& bytes, const detail::Parameter& element) override;
  std::optional<detail::DeviceBytes> find(std::string_view name, const detail::Parameter& element) override;

 private:
  /// Returns the call's kernel if this process has it, and otherwise null.
  const detail::ErasedKernel* kernel_of(const detail::Call& call) const;

  DeviceInfo info_{"pool", "several devices"};
  std::vector<Device> devices_;
  std::vector<const Registry*> registries_;
  std::shared_ptr<Router> router_;
  std::unique_ptr<std::thread> thread_;
};

}  // namespace yoke::pool
