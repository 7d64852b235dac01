#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "scheduler/waiting_list.hpp"

namespace yoke::pool {

/// Decides which device of a pool gets which task, and when. Like the scheduler, it has no threads, clock or I/O.
///
/// Each device gets only enough tasks to stay busy. The rest wait here, so that they are assigned with the latest
/// measurements of the devices' speeds.
class Balancer {
 public:
  struct Member {
    unsigned threads = 1;
    std::optional<double> weight;
    bool is_gpu = false;
  };

  struct Assignment {
    scheduler::Job* job;
    std::size_t member;
  };

  explicit Balancer(const std::vector<Member>& members);

  /// The maximum number of unfinished tasks that the caller should submit: as many as the devices hold, plus a reserve
  /// to choose from.
  std::size_t capacity() const { return capacity_; }

  void submitted(scheduler::Job& job) { waiting_.add(job); }
  void cancelled(scheduler::Job& job) { waiting_.remove(job); }
  /// Records that an assigned task has left its device. `core_seconds` is 0 if it did not run to completion.
  void finished(const Assignment& assignment, double core_seconds);
  void lost(std::size_t member);

  /// Assigns a waiting task to the device that would finish it soonest. Returns nothing if no task should be sent yet.
  std::optional<Assignment> next();
  /// If all devices are lost, removes and returns a waiting task. Otherwise, or if none waits, returns null.
  scheduler::Job* take_unrunnable();
  bool all_lost() const { return live_ == 0; }

 private:
  /// The load and the measured speed of one device.
  struct MemberState {
    std::size_t max_tasks() const { return 2 * std::size_t{member.threads} + 1; }
    bool has_capacity() const { return tasks < max_tasks(); }
    double work_of(const scheduler::Job& job) const {
      return job.demand.work * (member.is_gpu ? job.demand.gpu_work_factor : 1);
    }

    Member member;
    bool lost = false;
    std::size_t tasks = 0;
    /// The device's unfinished work. In a weighted pool it also includes all the work that the device has completed.
    double load = 0;
    // Exponentially decaying sums, whose ratio is the speed of one core.
    double measured_work = 0;
    double measured_core_seconds = 0;
    /// How many tasks went elsewhere while this device was idle, and after how many it is measured again.
    std::size_t times_skipped = 0;
    std::size_t remeasure_after = 16;
  };

  std::vector<double> speeds() const;
  void forget_stale_measurements();

  std::vector<MemberState> states_;
  std::size_t capacity_ = 4096;
  std::size_t live_;
  bool weighted_;
  scheduler::WaitingList waiting_{Policy::big_first};
};

}  // namespace yoke::pool
