#include "jobs/segment_runner.hpp"

#include <algorithm>
#include <chrono>

namespace yoke::solvate {
namespace {

/// This is enough for a core to find a task while other chains are waiting for their host threads.
constexpr std::size_t segments_per_thread = 4;
constexpr std::size_t max_segments_per_device = 512;

}  // namespace

SegmentRunner::SegmentRunner(const System& system, const Pool& pool)
    : system_(system), devices_left_(pool.devices().size()), placements_(system.settings.chains) {
  for (const Device& device : pool.devices()) {
    DeviceState& state = devices_.emplace_back(DeviceState{device});
    try {
      const unsigned threads = std::max(device.info().threads, 1U);
      state.max_running = std::min(segments_per_thread * threads, max_segments_per_device);
      state.weight = pool.weights().empty() ? threads : pool.weights()[devices_.size() - 1];
      state.tables.emplace(device, system.tables);
    } catch (const DeviceLost&) {
      drop_device(state);
    }
  }
}

SegmentRunner::~SegmentRunner() {
  stop_ = true;
  for (ChainPlacement& placement : placements_) {
    if (placement.thread.joinable()) placement.thread.join();
  }
}

void SegmentRunner::drop_device(DeviceState& state) {
  state.tables.reset();
  if (--devices_left_ == 0) throw;
}

std::optional<std::size_t> SegmentRunner::free_device() const {
  const auto load = [&](std::size_t device) {
    return static_cast<double>(devices_[device].running + 1) / devices_[device].weight;
  };
  std::optional<std::size_t> best;
  for (std::size_t device = 0; device < devices_.size(); ++device) {
    const DeviceState& state = devices_[device];
    if (state.tables && state.running < state.max_running && (!best || load(device) < load(*best))) best = device;
  }
  return best;
}

bool SegmentRunner::is_idle() const {
  return std::ranges::all_of(devices_, [](const DeviceState& state) { return state.running == 0; });
}

void SegmentRunner::start(std::size_t device, Segment segment, bool is_new_droplet) {
  ChainPlacement& placement = placements_[segment.chain];
  DeviceState& state = devices_[device];
  if (is_new_droplet || placement.device != device) placement.resident.reset();
  placement.device = device;
  placement.thread = std::thread(
      [this, &placement, &state, tables = *state.tables, completion = Completion{std::move(segment)}]() mutable {
        try {
          if (!placement.resident)
            placement.resident.emplace(system_, state.device, tables, completion.segment.droplet);
          placement.resident->run(completion.segment, stop_);
        } catch (...) {
          completion.error = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        completions_.push_back(std::move(completion));
        has_completion_.notify_one();
      });
  ++state.running;
}

std::optional<Segment> SegmentRunner::next_completed() {
  std::unique_lock lock(mutex_);
  if (!has_completion_.wait_for(lock, std::chrono::milliseconds(50), [this] { return !completions_.empty(); }))
    return std::nullopt;
  Completion completion = std::move(completions_.front());
  completions_.pop_front();
  lock.unlock();

  ChainPlacement& placement = placements_[completion.segment.chain];
  DeviceState& state = devices_[placement.device];
  placement.thread.join();
  --state.running;
  if (!completion.error) return std::move(completion.segment);
  placement.resident.reset();
  try {
    std::rethrow_exception(completion.error);
  } catch (const DeviceLost&) {
    if (state.tables) drop_device(state);
  }
  return std::nullopt;
}

}  // namespace yoke::solvate
