#pragma once

// The handles behind a `Buffer` and a `Stream` of a device in this process.

#include "local/dispatcher.hpp"

namespace yoke::local {

/// Requests memory from the dispatcher on construction, and reports the buffer as dropped on destruction.
class LocalBuffer final : public detail::BufferHandle {
 public:
  LocalBuffer(std::shared_ptr<detail::Backend> device, Dispatcher& dispatcher, std::size_t bytes, TenantRecord* tenant)
      : BufferHandle(std::move(device)),
        dispatcher_(dispatcher),
        allocation_(dispatcher.request_buffer(bytes, tenant)) {}
  ~LocalBuffer() override {
    if (!owner()->fork_guard.inherited()) dispatcher_.drop_handle(allocation_);
  }

  Engine& engine() const { return dispatcher_.engine(); }
  Allocation& allocation() const { return allocation_; }
  std::span<std::byte> host_memory() const override {
    return dispatcher_.engine().is_host() ? allocation_.storage->bytes() : std::span<std::byte>();
  }
  void fill(std::size_t offset, std::span<const std::byte> contents) override {
    allocation_.storage->fill(offset, contents);
  }

  /// Allocates the memory. Call it once the request has been granted.
  void allocate_storage(detail::Block::Contents contents) const {
    allocation_.storage = dispatcher_.engine().allocate(allocation_.demand.memory_bytes, contents);
  }

 private:
  Dispatcher& dispatcher_;
  Allocation& allocation_;
};

/// Owns a stream's state, and detaches it from the dispatcher on destruction.
class LocalStreamHandle final : public detail::StreamHandle {
 public:
  explicit LocalStreamHandle(std::shared_ptr<Dispatcher> dispatcher) : dispatcher_(std::move(dispatcher)) {}
  ~LocalStreamHandle() override {
    if (!fork_guard_.inherited()) dispatcher_->close_stream(stream_);
  }

  LocalStream& stream() { return stream_; }

 private:
  LocalStream stream_;
  std::shared_ptr<Dispatcher> dispatcher_;
  detail::ForkGuard fork_guard_;
};

}  // namespace yoke::local
