#include "pool/pool_backend.hpp"

#include <algorithm>

namespace yoke::pool {

PoolBackend::PoolBackend(detail::PoolContents& contents)
    : PoolBackendBase(contents.members), router_(std::make_shared<Router>(contents)) {
  for (const Pool::Member& member : contents.members) {
    const DeviceInfo info = member.device.info();
    info_.threads += info.threads;
    info_.memory_bytes = std::max(info_.memory_bytes, info.memory_bytes);
    // Remote devices are usually opened with the same kernels, so the first stands for all.
    const Registry* kernels = member.device.erased()->kernels();
    if (kernels != nullptr && (!info.is_remote || registries_.empty())) registries_.push_back(kernels);
  }
  thread_ = std::make_unique<std::thread>(&Router::supervise, router_);
  pthread_setname_np(thread_->native_handle(), "yoke pool");
}

PoolBackend::~PoolBackend() {
  if (fork_guard.inherited()) {
    // The thread does not exist in the child of a `fork`. Its reference keeps the router from being destroyed.
    std::ignore = thread_.release();
    return;
  }
  router_->close();
  if (detail::NonBlockingScope::active()) {
    thread_->detach();
  } else {
    thread_->join();
    router_->release_devices();
  }
}

std::vector<DeviceStatus> PoolBackend::statuses() {
  std::vector<DeviceStatus> all;
  router_->use_devices([&](std::span<const Device> devices) {
    for (const Device& device : devices) {
      try {
        all.push_back(device.status());
      } catch (const DeviceLost&) {
        // Only the devices that are left count.
      }
    }
  });
  return all;
}

DeviceStatus PoolBackend::status() {
  DeviceStatus total;
  for (const DeviceStatus& status : statuses()) {
    for (const auto field : {&DeviceStatus::queued, &DeviceStatus::running, &DeviceStatus::memory_used_bytes,
                             &DeviceStatus::memory_peak_bytes, &DeviceStatus::memory_bytes})
      total.*field += status.*field;
  }
  return total;
}

detail::Signature PoolBackend::signature_of(std::string_view kernel) {
  const auto knows_kernel = [kernel](const Device& device) {
    return !device.info().is_remote && device.erased()->kernels() != nullptr && device.erased()->kernels()->has(kernel);
  };
  if (const auto local = std::ranges::find_if(devices(), knows_kernel); local != devices().end())
    return local->signature_of(kernel);
  std::optional<detail::Signature> signature;
  router_->use_devices([&](std::span<const Device> devices) {
    for (auto device = devices.begin(); !signature; ++device) {
      try {
        signature = device->signature_of(kernel);
      } catch (const Error&) {
        if (device + 1 == devices.end()) throw;
      }
    }
  });
  return *signature;
}

void PoolBackend::copy_to_devices(const std::shared_ptr<Replicas>& replicas, const Replicas::NextPiece& next_piece) {
  router_->replicate(replicas, next_piece);
}

const detail::ErasedKernel* PoolBackend::kernel_of(const detail::Call& call) const {
  if (call.closure) return call.closure.get();
  for (const Registry* kernels : registries_) {
    if (!kernels->has(call.signature.name)) continue;
    const detail::ErasedKernel& kernel = kernels->named(call.signature.name);
    if (std::ranges::equal(kernel.parameters, call.signature.parameters, &detail::Parameter::matches)) return &kernel;
  }
  return nullptr;
}

std::shared_ptr<detail::EventState> PoolBackend::submit(detail::Call&& call,
                                                        const std::shared_ptr<detail::StreamHandle>& /*stream*/,
                                                        detail::Submission how) {
  const detail::ErasedKernel* kernel = kernel_of(call);
  auto task = std::make_shared<PoolTask>(std::move(call), kernel);
  return router_->submit(task, how) ? std::move(task) : nullptr;
}

}  // namespace yoke::pool
