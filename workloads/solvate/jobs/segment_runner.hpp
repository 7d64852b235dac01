#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "jobs/resident_chain.hpp"

namespace yoke::solvate {

/// Runs legs of different chains side by side, each from a host thread of its own, and keeps every device's queue
/// filled. One thread calls its functions.
class SegmentRunner {
 public:
  SegmentRunner(const System& system, const Pool& pool);
  SegmentRunner(const SegmentRunner&) = delete;
  SegmentRunner& operator=(const SegmentRunner&) = delete;
  /// Cancels what is under way.
  ~SegmentRunner();

  /// The one with the least load among those that have room.
  std::optional<std::size_t> free_device() const;
  bool is_idle() const;
  bool is_running(std::size_t chain) const { return placements_[chain].thread.joinable(); }
  bool is_resident(std::size_t chain, std::size_t device) const {
    return placements_[chain].device == device && placements_[chain].resident;
  }

  /// The chain's droplet is sent only if it is new, or lies on another device.
  void start(std::size_t device, Segment segment, bool is_new_droplet);
  /// The next leg to end. Nothing if none does within 50 ms, or if its device was lost, so it must start again.
  std::optional<Segment> next_completed();

 private:
  struct DeviceState {
    Device device;
    std::optional<ResidentTables> tables;  ///< Empty once it is lost.
    std::size_t max_running = 0;
    double weight = 1;
    std::size_t running = 0;
  };
  /// While it runs, only its thread touches the seat.
  struct ChainPlacement {
    std::size_t device = 0;
    std::optional<ResidentChain> resident;
    std::thread thread;
  };
  struct Completion {
    Segment segment;
    std::exception_ptr error;
  };

  /// Call it while handling `DeviceLost`, which goes on if that was the last device.
  void drop_device(DeviceState& state);

  const System& system_;
  std::vector<DeviceState> devices_;
  std::size_t devices_left_;
  std::vector<ChainPlacement> placements_;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  std::condition_variable has_completion_;
  std::deque<Completion> completions_;
};

}  // namespace yoke::solvate
