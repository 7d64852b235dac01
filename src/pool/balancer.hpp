#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "scheduler/waiting_list.hpp"

namespace yoke::pool {

/// Decides which device gets which task, and when. Like the scheduler it has no threads, clock or I/O.
///
/// A device holds only enough tasks to stay busy. The rest wait here, and so are placed with the latest knowledge.
class Balancer {
 public:
  struct Member {
    unsigned threads = 1;
    std::optional<double> weight;
  };

  struct Assignment {
    scheduler::Job* job;
    std::size_t member;
  };

  explicit Balancer(const std::vector<Member>& members);

  /// How many unfinished tasks it should be given at most: all that the devices hold, and a choice beyond them.
  std::size_t capacity() const { return capacity_; }

  void submitted(scheduler::Job& job) { waiting_.add(job); }
  void cancelled(scheduler::Job& job) { waiting_.remove(job); }
  /// `core_seconds` is 0 if the task did not run to its end.
  void finished(const Assignment& assignment, double core_seconds);
  void lost(std::size_t member);

  std::optional<Assignment> next();
  /// Takes a waiting job that no device is left to run, or returns null.
  scheduler::Job* take_unrunnable();
  bool all_lost() const { return live_ == 0; }

 private:
  struct MemberState {
    std::size_t max_tasks() const { return 2 * std::size_t{member.threads} + 1; }
    bool has_capacity() const { return tasks < max_tasks(); }

    Member member;
    bool lost = false;
    std::size_t tasks = 0;
    /// Unfinished work; or with weights, all that it was ever given.
    double load = 0;
    // Recent tasks count most.
    double measured_work = 0;
    double measured_core_seconds = 0;
    /// Tasks that others have got while it was idle, and how many of them earn it another measurement.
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
