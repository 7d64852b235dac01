#include "remote/remote_task.hpp"

#include <fmt/format.h>

#include "remote/client.hpp"
#include "remote/encoding.hpp"
#include "yoke/units.hpp"

namespace yoke::remote {

std::shared_ptr<detail::Poller> RemoteEvent::poller() const {
  const std::shared_ptr<Client> owner = client.lock();
  return owner ? owner->poller() : nullptr;
}

bool RemoteTask::cancel() {
  const std::shared_ptr<Client> owner = client.lock();
  return owner && owner->cancel(*this);
}

bool RemoteTask::follow(const std::shared_ptr<RemoteTask>& earlier, const std::shared_ptr<RemoteTask>& later) {
  if (!earlier || earlier->ended() || (!earlier->followers.empty() && earlier->followers.back() == later)) return false;
  earlier->followers.push_back(later);
  ++later->awaited;
  return true;
}

void RemoteTask::take_report(const wire::Done& done) {
  using std::chrono::nanoseconds;
  outcome = decode(done.failure());
  times() = {nanoseconds(done.queued_ns()), nanoseconds(done.copying_ns()), nanoseconds(done.running_ns()),
             done.threads()};
  missing_result_bytes = done.result_bytes();
  if (outcome || !payload.result) return;
  try {
    const std::span<std::byte> room = payload.result->resize(missing_result_bytes);
    if (room.size() != missing_result_bytes) throw wire::Violation("a result ends within an element");
    result_end = room.data() + room.size();
  } catch (const std::bad_alloc&) {
    outcome = detail::make_failure(
        ErrorCode::out_of_memory,
        fmt::format("{}: this host has no room for its result of {}", kernel, format_bytes(missing_result_bytes)));
  }
}

}  // namespace yoke::remote
