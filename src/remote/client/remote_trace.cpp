#include "remote/client/remote_trace.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::remote {

namespace {

std::vector<unsigned> indices_below(unsigned count) {
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

}  // namespace

RemoteTrace::RemoteTrace(std::shared_ptr<Trace> trace, const DeviceInfo& device)
    : tracks_(indices_below(device.threads)),
      free_since_(device.threads),
      trace_(std::move(trace), device.name, tracks_, device.kind) {}

void RemoteTrace::record(std::string_view kernel, const TaskTimes& times, bool failed) {
  if (times.threads == 0 || times.threads > tracks_.size()) return;
  const detail::Clock::time_point ended = detail::Clock::now();
  detail::Clock::time_point started = ended - times.running - times.copying;
  const detail::Clock::time_point submitted = started - times.queued;

  // Of the tracks that were free when the task started, take those freed last. That leaves the rest for longer tasks.
  const auto busy = std::ranges::find_if(tracks_, [&](unsigned track) { return free_since_[track] > started; });
  const auto end = std::max(busy, tracks_.begin() + times.threads);
  started = std::max(started, free_since_[end[-1]]);  // latency varies, so clip any overlap
  const std::span<const unsigned> taken(std::rotate(end - times.threads, end, tracks_.end()), tracks_.end());
  for (const unsigned track : taken) free_since_[track] = ended;
  trace_.record({kernel, taken, submitted, started, ended, 0, failed});
}

}  // namespace yoke::remote
