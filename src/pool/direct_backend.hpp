#pragma once

#include <utility>
#include <variant>

#include "pool/pool_backend_base.hpp"

namespace yoke::pool {

/// The back end of a pool of one device. It passes each task straight on, without a router or a thread of its own.
class DirectBackend final : public PoolBackendBase {
 public:
  explicit DirectBackend(const Pool::Member& member) : PoolBackendBase({&member, 1}), device_(member.device.erased()) {}

  DeviceInfo info() const override { return device_->info(); }
  DeviceKind kind() const override { return device_->kind(); }
  unsigned threads() const override { return device_->threads(); }
  DeviceStatus status() override { return device_->status(); }
  detail::FailurePtr loss() override { return device_->loss(); }
  bool is_silent() const override { return device_->is_silent(); }
  void disconnect(const std::string& reason) override { device_->disconnect(reason); }
  detail::Signature signature_of(std::string_view kernel) override { return device_->signature_of(kernel); }
  const Registry* kernels() const override { return device_->kernels(); }
  bool is_one_local_device() const override { return device_->is_one_local_device(); }

  std::shared_ptr<detail::EventState> submit(detail::Call&& call, const std::shared_ptr<detail::StreamHandle>& stream,
                                             detail::Submission how) override {
    for (detail::Argument& argument : call.arguments) {
      auto* slice = std::get_if<detail::DeviceBytes>(&argument);
      if (!slice) continue;
      detail::DeviceBytes copy = static_cast<ReplicatedHandle&>(*slice->handle).replicas->on(devices()[0]).value();
      *slice = {std::move(copy.handle), copy.offset + slice->offset, slice->size};
    }
    return device_->submit(std::move(call), stream, how);
  }

 private:
  void copy_to_devices(const std::shared_ptr<Replicas>& replicas, const Replicas::NextPiece& next_piece) override {
    replicas->copy_to(devices(), next_piece);
  }

  std::shared_ptr<detail::Backend> device_;
};

}  // namespace yoke::pool
