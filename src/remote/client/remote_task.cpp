#include "remote/client/remote_task.hpp"

#include <fmt/format.h>

#include "remote/client/client.hpp"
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

void RemoteTask::withdraw() {
  if (const std::shared_ptr<Client> owner = client.lock()) owner->withdraw(*this);
}

bool RemoteTask::add_dependency(const std::shared_ptr<RemoteTask>& earlier, const std::shared_ptr<RemoteTask>& later) {
  if (!earlier || earlier->ended() || (!earlier->successors.empty() && earlier->successors.back() == later))
    return false;
  earlier->successors.push_back(later);
  ++later->unmet_conditions;
  return true;
}

void RemoteTask::read_done(const wire::Done& done) {
  using std::chrono::nanoseconds;
  reported_failure = decode(done.failure());
  times() = {nanoseconds(done.queued_ns()), nanoseconds(done.copying_ns()), nanoseconds(done.running_ns()),
             done.threads()};
  missing_result_bytes = done.result_bytes();
  if (reported_failure || !resources.result) return;
  try {
    const std::span<std::byte> storage = resources.result->resize(missing_result_bytes);
    if (storage.size() != missing_result_bytes) throw wire::ProtocolError("a result ends within an element");
    result_end = storage.data() + storage.size();
  } catch (const std::bad_alloc&) {
    reported_failure = detail::make_failure(
        ErrorCode::out_of_memory,
        fmt::format("{}: this host has no room for its result of {}", kernel, format_bytes(missing_result_bytes)));
  }
}

}  // namespace yoke::remote
