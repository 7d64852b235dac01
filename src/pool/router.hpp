#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "pool/balancer.hpp"
#include "pool/contents.hpp"
#include "pool/pool_task.hpp"

namespace yoke::pool {

/// Submits a pool's tasks to the devices that the `Balancer` picks, and passes on their results. A task is submitted
/// once for each attempt, but the user sees a single event.
///
/// The thread that submits or completes a task also sends out the next ones. The pool's own thread only supervises: it
/// takes tasks back from devices that make no progress, and connects to servers that have returned.
class Router : public std::enable_shared_from_this<Router> {
 public:
  explicit Router(detail::PoolContents& contents);

  /// Returns false if the pool is full and `how` says to refuse.
  bool submit(const std::shared_ptr<PoolTask>& task, detail::Submission how);
  bool cancel(PoolTask& task);

  /// Calls `use` with the devices that are not lost. Meanwhile the pool gives up on a silent one that it can do
  /// without, so that a call which blocks on it throws `DeviceLost`.
  void use_devices(detail::FunctionRef<void(std::span<const Device>)> use);
  /// Implements `Pool::run_on_one_device`.
  void run_on_one_device(const Device* preferred, detail::FunctionRef<void(const Device&)> job);
  /// Copies the data to the devices. For as long as it lives, those that join later get it too.
  void replicate(const std::shared_ptr<Replicas>& replicas, const Replicas::NextPiece& next_piece);

  /// The body of the pool's thread. Returns once `close` has been called and all tasks are complete.
  void supervise();
  /// Waits for all tasks and their callbacks.
  void wait_until_idle();
  void close();
  /// Drops the devices once `supervise` has returned. A late callback may keep the router alive, but not the devices.
  void release_devices();

 private:
  using Guard = std::unique_lock<std::mutex>;
  class DeviceUse;

  /// A device of the pool. One that is lost stays in the list, and a new connection to its server is added at the end.
  struct Member {
    Device device;
    DeviceInfo info;
    std::optional<double> weight;
    std::vector<PoolTask*> tasks;
    /// When the device last completed a task, or got one while it had none.
    detail::Clock::time_point last_progress;
    detail::Clock::time_point stalled_until;
    detail::Clock::duration next_stall = std::chrono::seconds(1);
    bool has_refused = false;
    unsigned sticky_jobs = 0;
  };

  // A function that takes a `Guard` needs it locked, and may unlock it for a while. The others need the mutex held,
  // unless they lock it.

  void add_member(const Pool::Member& member);
  /// Returns whether the task may go to the member, leaving memory and data aside.
  bool may_take(const PoolTask& task, std::size_t member) const;
  bool can_run(const PoolTask& task, std::size_t member) const;
  /// Fails a task that no device can run now, unless one is about to get its data.
  void hold_or_fail(PoolTask& task, Guard& guard);
  void wait_for_events(const std::shared_ptr<PoolTask>& task, Guard& guard);
  /// Sends out the tasks that the balancer assigns, unless another thread is doing so.
  void dispatch(Guard& guard);
  /// Submits the task to its device. If that device's queue is full, the task joins `deferred_`.
  void start_attempt(const std::shared_ptr<PoolTask>& task, Guard& guard);
  void end_attempt(PoolTask& task, detail::FailurePtr failure, const TaskTimes& times, Guard& guard);
  /// Records why an attempt failed, and returns whether the task should go to another device.
  bool record_failure(PoolTask& task, const detail::FailurePtr& failure, bool has_run);
  /// Completes the task and runs its callbacks.
  void complete(PoolTask& task, detail::FailurePtr failure, Guard& guard);
  void mark_lost(std::size_t member, const detail::FailurePtr& failure);
  bool is_busy() const { return unfinished_ + in_callbacks_ + device_uses_ > 0; }
  void wake_supervisor();

  // These are in supervision.cpp.
  void check_members(Guard& guard);
  /// Returns the attempts on `member` that another device, now idle, would already have completed.
  std::vector<std::shared_ptr<detail::EventState>> overdue_attempts(std::size_t member);
  bool can_do_without(std::size_t member) const;
  void reconnect(KnownServer& server);
  void copy_replicas_to_newcomers();
  bool needs_backup(std::size_t bytes) const;
  /// Returns whether the member has still to get some of the replicated data.
  bool awaits_replicas(std::size_t member) const;
  /// Gives the tasks in `awaiting_data_` to the balancer again.
  void release_held_tasks();
  void pass_on_notes(Guard& guard);

  // This is in sticky_jobs.cpp.
  std::optional<std::size_t> member_for_job(const Device* preferred, std::span<const std::size_t> excluded) const;

  std::mutex mutex_;
  std::deque<Member> members_;
  std::size_t first_members_;  // those of `Pool::devices`
  std::size_t max_memory_bytes_ = 0;
  std::size_t max_task_bytes_ = 0;
  Balancer balancer_;
  std::vector<std::shared_ptr<PoolTask>> deferred_;
  std::vector<std::shared_ptr<PoolTask>> awaiting_data_;
  detail::FailurePtr last_loss_;

  std::size_t unfinished_ = 0;
  std::size_t host_bytes_ = 0;
  std::size_t in_callbacks_ = 0;  // tasks that are complete, but whose callbacks have not all run
  std::size_t device_uses_ = 0;
  std::size_t blocked_submitters_ = 0;
  std::condition_variable capacity_freed_;
  std::condition_variable became_idle_;
  bool dispatching_ = false;

  std::condition_variable supervisor_wakeup_;
  bool supervisor_sleeps_ = false;  // set while it waits without a timeout
  bool supervisor_is_needed_ = false;
  std::atomic<bool> closing_ = false;
  std::vector<KnownServer> servers_;
  detail::NoteSink on_note_;
  std::vector<std::string> notes_;  // the supervisor passes them on, with no lock held
  std::vector<std::weak_ptr<Replicas>> replicas_;
  bool has_newcomers_ = false;
  std::future<void> copying_;
};

/// Tells the supervisor that a thread may be blocked on the pool's devices. The mutex must be held on construction.
class Router::DeviceUse {
 public:
  explicit DeviceUse(Router& router) : router_(router) {
    ++router.device_uses_;
    if (router.supervisor_sleeps_) router.wake_supervisor();
  }
  DeviceUse(const DeviceUse&) = delete;
  DeviceUse& operator=(const DeviceUse&) = delete;
  ~DeviceUse() {
    const std::scoped_lock guard(router_.mutex_);
    --router_.device_uses_;
  }

 private:
  Router& router_;
};

}  // namespace yoke::pool
