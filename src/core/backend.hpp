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

/// The state that all copies of a `Buffer` share. Its destruction tells the device that the client has dropped the
/// buffer.
class BufferHandle {
 public:
  explicit BufferHandle(std::shared_ptr<Backend> owner) : owner_(std::move(owner)) {}
  virtual ~BufferHandle() = default;

  const std::shared_ptr<Backend>& owner() const { return owner_; }
  /// Returns the buffer's memory, so that a server can receive an upload in place. The span is empty if the host cannot
  /// write to the device's memory.
  virtual std::span<std::byte> host_memory() const { return {}; }
  /// Copies one piece of an upload into the buffer. A server uses this when `host_memory` is empty.
  virtual void fill(std::size_t /*offset*/, std::span<const std::byte> /*contents*/) {}

  /// Set once any part of the buffer has been published.
  std::atomic<bool> read_only{false};

 private:
  std::shared_ptr<Backend> owner_;
};

/// The state that all copies of a `Stream` share. Each back end derives its own.
class StreamHandle {
 public:
  virtual ~StreamHandle() = default;
};

/// The implementation behind a `Device`. Any thread may call any function. The caller has already checked that the
/// handles it passes belong to this device.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual DeviceInfo info() const = 0;
  // A back end overrides these two if it can answer faster than `info`.
  virtual DeviceKind kind() const { return info().kind; }
  virtual unsigned threads() const { return info().threads; }
  virtual DeviceStatus status() = 0;
  /// Returns why the device is lost and can run nothing more, or null if it is usable.
  virtual FailurePtr loss() { return nullptr; }

  /// Returns whether the device's server has given no sign of life for two seconds.
  virtual bool is_silent() const { return false; }
  /// Closes the connection to the device's server, so that the device is lost.
  virtual void disconnect(const std::string& /*reason*/) {}

  virtual Signature signature_of(std::string_view kernel) = 0;
  /// Returns the kernels that the device was opened with, or null. A server's device may have others.
  virtual const Registry* kernels() const { return nullptr; }

  /// Allocates a buffer filled with `contents`, or with zeros if `contents` is empty.
  virtual std::shared_ptr<BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) = 0;
  virtual std::shared_ptr<StreamHandle> open_stream() = 0;

  /// Submits a task and returns its event, or null if the task was refused because the queue is full. `stream` may be
  /// null.
  virtual std::shared_ptr<EventState> submit(Call&& call, const std::shared_ptr<StreamHandle>& stream,
                                             Submission how) = 0;

  /// Publishes a buffer under a name, or looks one up. See `Directory::add` and `Directory::find`.
  virtual bool publish(std::string_view name, const DeviceBytes& bytes, const Parameter& element) = 0;
  virtual std::optional<DeviceBytes> find(std::string_view name, const Parameter& element) = 0;

  /// Returns whether a server can offer this device to clients. Only a device in this process qualifies.
  virtual bool exportable() const { return false; }
  /// Returns whether all tasks go to one device in this process.
  virtual bool is_one_local_device() const { return exportable(); }
  /// Adds a tenant for one client of a server. The quota must not exceed the device's budget.
  virtual std::shared_ptr<Tenant> add_tenant(const Quota& /*quota*/) { return nullptr; }

  ForkGuard fork_guard;
};

}  // namespace yoke::detail
