#pragma once

// A client's buffers and streams: numbers that mean something on its own connection only.

#include <cstdint>
#include <memory>

#include "core/backend.hpp"

namespace yoke::remote {

class Client;
struct RemoteTask;

/// Has the server let go when it goes.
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

  std::shared_ptr<RemoteTask> last;  ///< Under the client's lock.
};

}  // namespace yoke::remote
