#pragma once

// What a server needs of a device that it exports.

#include <cstddef>
#include <memory>
#include <span>

#include "core/block.hpp"
#include "yoke/detail/erased.hpp"
#include "yoke/device.hpp"

namespace yoke::detail {

struct Quota {
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  /// While more than this of its results is still to be sent, a tenant's tasks don't start.
  std::size_t backlog_bytes = 0;
};

/// One client's part of a device. No call blocks, and any thread may make one. Its tasks and buffers may outlive it.
class Tenant {
 public:
  struct PendingBuffer {
    std::shared_ptr<BufferHandle> handle;  ///< Dropping it withdraws the request.
    std::shared_ptr<EventState> granted;   ///< The handle is of no use until this has ended well.
  };

  virtual ~Tenant() = default;

  virtual PendingBuffer request_buffer(std::size_t bytes, Block::Contents contents) = 0;
  /// The device's queue does not bound these tasks; the caller must.
  virtual std::shared_ptr<EventState> submit(Call&& call, const std::shared_ptr<StreamHandle>& stream) = 0;
  virtual void change_backlog(std::ptrdiff_t bytes) = 0;

  /// Its tasks and buffers that the device still holds. A cancelled task stays until those before it have ended.
  virtual std::size_t live_objects() const = 0;
  /// Describes the tenant, given its `tasks`.
  virtual ClientStatus status(std::span<const std::shared_ptr<EventState>> tasks) = 0;
};

}  // namespace yoke::detail
