#pragma once

// The interface that every kind of device implements.

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "core/failure.hpp"
#include "core/fork.hpp"
#include "core/tenant.hpp"
#include "yoke/detail/erased.hpp"
#include "yoke/device.hpp"

namespace yoke::detail {

/// What the copies of a `Buffer` share. Its end tells the device that the client has let go.
class BufferHandle {
 public:
  explicit BufferHandle(std::shared_ptr<Backend> owner) : owner_(std::move(owner)) {}
  virtual ~BufferHandle() = default;

  const std::shared_ptr<Backend>& owner() const { return owner_; }
  /// Where a server puts an upload. Empty unless the host can write the device's memory.
  virtual std::span<std::byte> host_memory() const { return {}; }
  /// How it gets an upload there otherwise.
  virtual void fill(std::size_t /*offset*/, std::span<const std::byte> /*contents*/) {}

  /// Set once any part of it has been published.
  std::atomic<bool> read_only{false};

 private:
  std::shared_ptr<Backend> owner_;
};

class StreamHandle {
 public:
  virtual ~StreamHandle() = default;
};

/// Any thread may call any function. Handles passed in are known to be this device's.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual DeviceInfo info() const = 0;
  /// As `info().kind`, which may take longer.
  virtual DeviceKind kind() const { return info().kind; }
  virtual DeviceStatus status() = 0;
  /// Why it can run nothing more, or null.
  virtual FailurePtr loss() { return nullptr; }

  virtual Signature signature_of(std::string_view kernel) = 0;

  /// Filled with `contents`, or with zeros if that is empty.
  virtual std::shared_ptr<BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) = 0;
  virtual std::shared_ptr<StreamHandle> open_stream() = 0;

  /// `stream` may be null. Returns null if the task was refused for a full queue.
  virtual std::shared_ptr<EventState> submit(Call&& call, const std::shared_ptr<StreamHandle>& stream,
                                             Submission how) = 0;

  /// As `Directory` does.
  virtual bool publish(std::string_view name, const DeviceBytes& bytes, const Parameter& element) = 0;
  virtual std::optional<DeviceBytes> find(std::string_view name, const Parameter& element) = 0;

  /// Only a device in this process can be exported.
  virtual bool exportable() const { return false; }
  /// The quota lies within the device's budget.
  virtual std::shared_ptr<Tenant> add_tenant(const Quota& /*quota*/) { return nullptr; }

  ForkGuard fork_guard;
};

}  // namespace yoke::detail
