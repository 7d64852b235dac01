#pragma once

// The interface through which a server runs its clients' tasks on a device.

#include <cstddef>
#include <memory>
#include <span>

#include "core/block.hpp"
#include "yoke/detail/erased.hpp"
#include "yoke/device.hpp"

namespace yoke::detail {

/// The limits on what one tenant may use.
struct Quota {
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  /// A tenant's tasks do not start while more than this many bytes of its results are waiting to be sent.
  std::size_t backlog_bytes = 0;
};

/// One client of a shared device. No call blocks, and any thread may call. The tenant's tasks and buffers may outlive
/// this object.
class Tenant {
 public:
  struct PendingBuffer {
    std::shared_ptr<BufferHandle> handle;  ///< Dropping the handle withdraws the request.
    std::shared_ptr<EventState> granted;   ///< The handle is usable once this event has succeeded.
  };

  virtual ~Tenant() = default;

  virtual PendingBuffer request_buffer(std::size_t bytes, Block::Contents contents) = 0;
  /// Submits a task. The limits of the device's queue do not apply, so the caller must limit the tasks itself.
  virtual std::shared_ptr<EventState> submit(Call&& call, const std::shared_ptr<StreamHandle>& stream) = 0;
  /// Adds to the count of unsent result bytes, or subtracts from it. See `Quota::backlog_bytes`.
  virtual void change_backlog(std::ptrdiff_t bytes) = 0;

  /// Returns how many of the tenant's tasks and buffers the device still holds. A cancelled task counts until its
  /// predecessors have completed.
  virtual std::size_t live_objects() const = 0;
  /// Reports the tenant's memory use and the state of `tasks`, which must be its own.
  virtual ClientStatus status(std::span<const std::shared_ptr<EventState>> tasks) = 0;
};

}  // namespace yoke::detail
