#pragma once

// What a client holds of a device in its process.

#include "local/dispatcher.hpp"

namespace yoke::local {

class LocalBuffer final : public detail::BufferHandle {
 public:
  LocalBuffer(std::shared_ptr<detail::Backend> device, Dispatcher& dispatcher, std::size_t bytes, Account* account)
      : BufferHandle(std::move(device)),
        dispatcher_(dispatcher),
        allocation_(dispatcher.request_buffer(bytes, account)) {}
  ~LocalBuffer() override {
    if (!owner()->fork_guard.inherited()) dispatcher_.drop_handle(allocation_);
  }

  Allocation& allocation() const { return allocation_; }
  std::span<std::byte> host_memory() const override {
    return dispatcher_.engine().is_host() ? allocation_.storage->bytes() : std::span<std::byte>();
  }
  void fill(std::size_t offset, std::span<const std::byte> contents) override {
    allocation_.storage->fill(offset, contents);
  }

  /// Once the budget has room.
  void get_storage(detail::Block::Contents contents) const {
    allocation_.storage = dispatcher_.engine().allocate(allocation_.demand.memory_bytes, contents);
  }

 private:
  Dispatcher& dispatcher_;
  Allocation& allocation_;
};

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
