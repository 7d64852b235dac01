#include "yoke/buffer.hpp"

#include <fmt/format.h>

#include "core/backend.hpp"
#include "core/event_state.hpp"

namespace yoke::detail {

DeviceBytes slice(const DeviceBytes& whole, std::size_t first, std::size_t count, std::size_t element_bytes) {
  if (whole.handle) whole.handle->owner()->fork_guard.check();
  const std::size_t size = whole.size / element_bytes;
  if (first > size || count > size - first) {
    throw InvalidArgument(
        fmt::format("a slice of {} elements from {} reaches past the end of a buffer of {}", count, first, size));
  }
  return {whole.handle, whole.offset + first * element_bytes, count * element_bytes};
}

BorrowTracker::BorrowTracker()
    : returned_(std::make_shared<EventState>()),
      token_(nullptr, [returned = returned_](const void* /*nothing*/) { returned->end(nullptr); }) {
  NonBlockingScope::check_may_block("waiting for borrowed memory");
}

BorrowTracker::~BorrowTracker() {  // NOLINT(bugprone-exception-escape): returning without waiting would be unsafe
  token_.reset();
  if (!returned_->fork_guard.inherited()) returned_->wait_until(Clock::time_point::max());
}

std::shared_ptr<const void> BorrowTracker::token() const {
  returned_->fork_guard.check();
  return token_;
}

}  // namespace yoke::detail
