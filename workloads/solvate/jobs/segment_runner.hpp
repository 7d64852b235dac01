#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "jobs/resident_chain.hpp"

namespace yoke::solvate {

/// Runs segments of different chains concurrently on the devices of a pool, so that every device's queue stays filled.
///
/// Each running segment has a host thread of its own. All functions must be called from one thread.
class SegmentRunner {
 public:
  SegmentRunner(const System& system, const Pool& pool);
  SegmentRunner(const SegmentRunner&) = delete;
  SegmentRunner& operator=(const SegmentRunner&) = delete;
  /// Cancels the running segments, and waits for their threads.
  ~SegmentRunner();

  /// Returns the least loaded of the devices that can take another segment, if any can.
  std::optional<std::size_t> free_device() const;
  bool is_idle() const;
  bool is_running(std::size_t chain) const { return placements_[chain].thread.joinable(); }
  bool is_resident(std::size_t chain, std::size_t device) const {
    return placements_[chain].device == device && placements_[chain].resident;
  }

  /// Starts `segment` on the device. The droplet is uploaded only if it is new, or is not yet on that device.
  void start(std::size_t device, Segment segment, bool is_new_droplet);
  /// Waits for a segment to complete, and returns it. Returns nothing if none completes within 50 ms, or if the
  /// segment's device was lost; the caller must then start that segment again.
  std::optional<Segment> next_completed();

 private:
  struct DeviceState {
    Device device;
    std::optional<ResidentTables> tables;  ///< Empty once the device is lost.
    std::size_t max_running = 0;
    double weight = 1;
    std::size_t running = 0;
  };
  /// Where a chain runs. While its segment is running, only `thread` touches `resident`.
  struct ChainPlacement {
    std::size_t device = 0;
    std::optional<ResidentChain> resident;
    std::thread thread;
  };
  /// A segment that has completed, or failed with `error`.
  struct Completion {
    Segment segment;
    std::exception_ptr error;
  };

  /// Stops using a lost device. Call it while handling `DeviceLost`, which it rethrows if no device is left.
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
