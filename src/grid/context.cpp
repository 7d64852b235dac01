#include "grid/context.hpp"

#include <fmt/format.h>

#include "core/backend.hpp"
#include "core/event_state.hpp"

namespace yoke::grid::detail {

bool is_in_process(const Device& device) { return device.erased()->exportable(); }
DeviceKind kind_of(const Device& device) { return device.erased()->kind(); }

unsigned GridContext::tag(std::size_t from, std::size_t to) const {
  const auto within_rank = [this](std::size_t part) { return part - first_parts[rank_of[part]]; };
  return static_cast<unsigned>(within_rank(from) * max_devices + within_rank(to));
}

void GridContext::number_parts(std::span<const std::size_t> counts) {
  first_parts = {0};
  for (unsigned each = 0; each < counts.size(); ++each) {
    if (counts[each] > max_devices) {
      throw InvalidArgument(fmt::format("{} devices are too many; a rank can have {}", counts[each], max_devices));
    }
    rank_of.insert(rank_of.end(), counts[each], each);
    first_parts.push_back(rank_of.size());
  }
}

Event GridContext::submit(const Device& device, yoke::detail::Call call) const {
  using yoke::detail::Submission;
  call.enqueues_early = true;
  const Submission how = devices.size() == 1 ? Submission::run_here_if_idle : Submission::block_if_full;
  return Event(device.erased()->submit(std::move(call), nullptr, how));
}

const Device& GridContext::device_of_kind(DeviceKind kind) {
  for (const Device& device : devices) {
    if (is_in_process(device) && kind_of(device) == kind) return device;
  }
  if (kind != DeviceKind::cpu) throw InvalidArgument("a loop runs only on a GPU, but this rank's devices include none");
  if (!fallback_cpu) fallback_cpu = open("cpu");
  return *fallback_cpu;
}

}  // namespace yoke::grid::detail
