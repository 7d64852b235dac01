#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "pool/pool_backend_base.hpp"
#include "pool/router.hpp"

namespace yoke::pool {

/// The back end of a pool that has several devices, or expects more. It owns the router's thread.
class PoolBackend final : public PoolBackendBase {
 public:
  explicit PoolBackend(detail::PoolContents& contents);
  PoolBackend(const PoolBackend&) = delete;
  PoolBackend& operator=(const PoolBackend&) = delete;
  ~PoolBackend() override;

  Router& router() const { return *router_; }
  std::vector<DeviceStatus> statuses();

  /// Gives the threads of all devices, and the memory of the largest.
  DeviceInfo info() const override { return info_; }
  DeviceStatus status() override;
  detail::Signature signature_of(std::string_view kernel) override;
  std::shared_ptr<detail::EventState> submit(detail::Call&& call, const std::shared_ptr<detail::StreamHandle>& stream,
                                             detail::Submission how) override;

 private:
  void copy_to_devices(const std::shared_ptr<Replicas>& replicas, const Replicas::NextPiece& next_piece) override;
  /// Returns the call's kernel if this process has it, and otherwise null.
  const detail::ErasedKernel* kernel_of(const detail::Call& call) const;

  DeviceInfo info_{"pool", "several devices"};
  std::vector<const Registry*> registries_;
  std::shared_ptr<Router> router_;
  std::unique_ptr<std::thread> thread_;
};

}  // namespace yoke::pool
