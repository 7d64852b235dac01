#pragma once

// The client's handles to buffers and streams on the server. Each is a number that is valid only on one connection.

#include <cstdint>
#include <memory>

#include "core/backend.hpp"

namespace yoke::remote {

class Client;
struct RemoteTask;

/// Owns a handle's number. Its destructor tells the server to release the buffer or stream.
class RemoteHandle {
 public:
  explicit RemoteHandle(const std::shared_ptr<Client>& client);
  RemoteHandle(const RemoteHandle&) = delete;
  RemoteHandle& operator=(const RemoteHandle&) = delete;
  ~RemoteHandle();

  std::uint64_t number() const { return number_; }

 private:
  std::weak_ptr<Client> client_;
  std::uint64_t number_;
  detail::ForkGuard fork_guard_;
};

struct RemoteBuffer final : detail::BufferHandle, RemoteHandle {
  RemoteBuffer(std::shared_ptr<detail::Backend> device, const std::shared_ptr<Client>& client)
      : BufferHandle(std::move(device)), RemoteHandle(client) {}
};

struct RemoteStream final : detail::StreamHandle, RemoteHandle {
  using RemoteHandle::RemoteHandle;

  std::shared_ptr<RemoteTask> last;  ///< The stream's latest task. Guarded by the client's mutex.
};

}  // namespace yoke::remote
