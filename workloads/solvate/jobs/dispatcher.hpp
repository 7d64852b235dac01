#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "jobs/seat.hpp"

namespace yoke::solvate {

/// Runs legs of different chains side by side, each from a host thread of its own, and keeps every device's queue
/// filled. One thread calls its functions.
class Dispatcher {
 public:
  Dispatcher(const Study& study, const Pool& pool);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  /// Cancels what is under way.
  ~Dispatcher();

  /// The one with the least load among those that have room.
  std::optional<std::size_t> free_device() const;
  bool is_idle() const;
  bool is_running(std::size_t chain) const { return places_[chain].thread.joinable(); }
  bool is_seated(std::size_t chain, std::size_t device) const {
    return places_[chain].device == device && places_[chain].seat;
  }

  /// The chain's droplet is sent only if it is new, or lies on another device.
  void start(std::size_t device, Leg leg, bool is_new_droplet);
  /// The next leg to end. Nothing if none does within 50 ms, or if its device was lost, so it must start again.
  std::optional<Leg> next_ended();

 private:
  struct Member {
    Device device;
    std::optional<ResidentTables> tables;  ///< Empty once it is lost.
    std::size_t slots = 0;
    double capacity = 1;
    std::size_t running = 0;
  };
  /// While it runs, only its thread touches the seat.
  struct Place {
    std::size_t device = 0;
    std::optional<Seat> seat;
    std::thread thread;
  };
  struct Ended {
    Leg leg;
    std::exception_ptr error;
  };

  /// Call it while handling `DeviceLost`, which goes on if that was the last device.
  void give_up_on(Member& member);

  const Study& study_;
  std::vector<Member> members_;
  std::size_t members_left_;
  std::vector<Place> places_;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  std::condition_variable has_ended_;
  std::deque<Ended> ended_;
};

}  // namespace yoke::solvate
