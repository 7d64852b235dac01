#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "scheduler/waiting_list.hpp"
#include "yoke/detail/function_ref.hpp"

namespace yoke::pool {

/// Decides which device of a pool gets which task, and when. Like the scheduler, it has no threads, clock or I/O.
///
/// Each device gets only enough tasks to stay busy, which is more if it is far away. The rest wait here, so that they
/// are assigned with the latest measurements of the devices' speeds.
class Balancer {
 public:
  static constexpr std::size_t no_member = SIZE_MAX;

  struct Member {
    unsigned threads = 1;
    std::optional<double> weight;
    bool is_gpu = false;
  };

  struct Assignment {
    scheduler::Job* job;
    std::size_t member;  ///< It is `no_member` if no device that is left can run the task.
  };

  using CanRun = detail::FunctionRef<bool(const scheduler::Job& job, std::size_t member)>;

  explicit Balancer(const std::vector<Member>& members = {});

  void add(const Member& member);
  /// The maximum number of unfinished tasks that the caller should submit: as many as nearby devices hold, plus a
  /// reserve to choose from.
  std::size_t capacity() const { return capacity_; }

  void submitted(scheduler::Job& job) { waiting_.add(job); }
  void cancelled(scheduler::Job& job) { waiting_.remove(job); }
  /// Records that an assigned task has left its device. `core_seconds` is 0 if it did not run to completion.
  /// `latency_seconds` is the time that the task and its result spent on their way.
  void finished(const Assignment& assignment, double core_seconds, double latency_seconds = 0);
  void lost(std::size_t member);
  /// A stalled device gets only the tasks that no other can run.
  void set_stalled(std::size_t member, bool stalled);

  /// Assigns a waiting task to the device that would finish it soonest. Returns nothing if no task should be sent yet.
  std::optional<Assignment> next(CanRun can_run);
  std::optional<Assignment> next() {
    return next([](const scheduler::Job&, std::size_t) { return true; });
  }

  bool is_weighted() const { return weighted_; }
  bool is_lost(std::size_t member) const { return states_[member].lost; }
  bool is_stalled(std::size_t member) const { return states_[member].stalled; }
  bool has_idle_thread(std::size_t member) const { return states_[member].tasks < states_[member].member.threads; }
  /// Returns the shortest round trip to the device so far.
  double latency_seconds(std::size_t member) const { return states_[member].latency_seconds.value_or(0); }
  /// Returns how long one core of the device would take for the task, or 0 if the device has not been measured.
  double seconds_for(const scheduler::Job& job, std::size_t member) const;

 private:
  /// The load and the measured speed of one device.
  struct MemberState {
    std::size_t nearby_tasks() const { return 2 * std::size_t{member.threads} + 1; }
    bool has_capacity() const;
    double work_of(const scheduler::Job& job) const {
      return job.demand.work * (member.is_gpu ? job.demand.gpu_work_factor : 1);
    }
    double speed_per_core() const { return measured_core_seconds > 0 ? measured_work / measured_core_seconds : 0; }

    Member member;
    bool lost = false;
    bool stalled = false;
    std::size_t tasks = 0;
    double unfinished_work = 0;
    /// In a weighted pool, the work that the device has completed. It counts towards the device's share.
    double completed_work = 0;
    // Exponentially decaying sums, whose ratio is the speed of one core.
    double measured_work = 0;
    double measured_core_seconds = 0;
    std::optional<double> latency_seconds;
    /// How many tasks went elsewhere while this device was idle, and after how many it is measured again.
    std::size_t times_skipped = 0;
    std::size_t remeasure_after = 16;
    // These two are valid during one call of `next`.
    double speed = 0;
    double reserved_work = 0;
  };

  void estimate_speeds();
  /// Returns the device that would finish the task soonest, or `no_member`.
  std::size_t best_member(const scheduler::Job& job, CanRun can_run) const;
  void forget_stale_measurements();
  /// Forgives a weighted device the share that it has missed, so that the others need not wait while it catches up.
  void level_with_others(MemberState& state);

  std::vector<MemberState> states_;
  std::size_t capacity_ = 4096;
  std::size_t live_ = 0;
  bool weighted_ = false;
  scheduler::WaitingList waiting_{Policy::big_first};
};

}  // namespace yoke::pool
