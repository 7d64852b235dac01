#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "core/device_trace.hpp"
#include "local/engine.hpp"
#include "local/local_task.hpp"
#include "local/preemption.hpp"
#include "local/submission_queue.hpp"
#include "local/workers.hpp"
#include "scheduler/scheduler.hpp"
#include "yoke/device.hpp"

namespace yoke::local {

/// Moves tasks from the submission queue through the dependency graph and the scheduler to the workers.
///
/// It has no thread of its own. A thread with a change to report, such as a submitter or a worker that has finished a
/// task, runs a scheduling pass: it takes the dispatcher's only lock, lets the scheduler decide, and carries out the
/// decisions after unlocking.
class Dispatcher : public std::enable_shared_from_this<Dispatcher> {
 public:
  /// The caller must already have replaced the defaults of `options.threads` and `options.memory_bytes`.
  Dispatcher(std::unique_ptr<Engine> engine, const CoreLayout& layout, const DeviceOptions& options,
             std::string_view name);

  Engine& engine() const { return *engine_; }
  SubmissionQueue& submissions() { return submissions_; }

  /// Submits a task for which the caller has reserved a slot in the submission queue.
  void submit(const std::shared_ptr<LocalTask>& task);
  /// Like `submit`, but if the task can start at once, the calling thread runs it as the team's leader.
  void submit_and_run_inline(const std::shared_ptr<LocalTask>& task);
  /// Makes a submitted task wait for `event`, which is one of its `external_events`.
  void wait_for_external(const std::shared_ptr<LocalTask>& task, const std::shared_ptr<detail::EventState>& event,
                         bool is_early);
  /// Reports that a running task with an `EarlyStart` has enqueued all its work, which ends at `fence`.
  void task_enqueued(LocalTask& task, std::shared_ptr<detail::Fence> fence);
  enum class IfRunning : bool { let_run, interrupt };
  /// Returns true if the task was cancelled before it started. A running task is at most asked to stop.
  bool cancel(LocalTask& task, IfRunning if_running);
  /// Runs a launched task as its team's leader. `worker` is null if the calling thread is no worker.
  void run(LocalTask& task, const Worker* worker);

  /// Returns false if no other client can be waiting for the cores of a running task. It takes no lock.
  bool may_be_contended() const {
    return is_shared_.load(std::memory_order_relaxed) &&
           (contended_.load(std::memory_order_relaxed) || submissions_.newest_arrival() != nullptr);
  }
  /// Takes the cores of a running task, if the scheduler wants them for another client.
  void suspend_if_due(LocalTask& task, Preemption& preemption);

  /// Requests memory from the budget. The allocation's `decided` event completes when the request is granted or
  /// refused. The caller then allocates the storage.
  Allocation& request_buffer(std::size_t bytes, TenantRecord* tenant);
  /// Reports that the client has dropped the buffer. A request that is still undecided is withdrawn.
  void drop_handle(Allocation& allocation);

  TenantRecord& open_tenant(const detail::Quota& quota);
  void change_backlog(TenantRecord& tenant, std::ptrdiff_t bytes);
  void close_tenant(TenantRecord& tenant);

  /// Detaches a stream that is about to be destroyed. Its tasks still run.
  void close_stream(LocalStream& stream);

  DeviceStatus status();
  ClientStatus status(const TenantRecord& tenant, std::span<const std::shared_ptr<detail::EventState>> tasks);
  /// Waits for all tasks to complete, and then joins the workers.
  void close();

 private:
  class TaskList;
  struct SchedulingPass;

  /// Runs one scheduling pass: calls `update(pass)` under the lock, and then does everything that follows from it.
  template <class Update>
  void run_pass(unsigned worker_core, const Update& update, bool after_tiny_task = false);
  /// Returns the device's core on which this thread is running, or `no_core`.
  unsigned current_core() const;
  void take_arrivals(SchedulingPass& pass);
  /// Does the part of a pass that needs no lock: it posts launched tasks to workers, wakes waiters and runs callbacks.
  void finish_pass(SchedulingPass& pass);
  /// Prefetches what a pass will touch, or backs off if another worker is better placed to run tiny tasks.
  void prepare_pass(bool after_tiny_task) const;
  void enter_graph(LocalTask& task, SchedulingPass& pass);
  /// Moves a task on, after one of its dependencies has completed or has been enqueued.
  void dependency_changed(LocalTask& task, SchedulingPass& pass);
  void became_ready(LocalTask& task, SchedulingPass& pass);
  void announce_enqueued(LocalTask& task, SchedulingPass& pass);
  /// Calls `listener` once the task is enqueued. It is never called if the task retires first.
  void listen_for_enqueuing(LocalTask& task, std::function<void(const detail::Fences&)> listener);
  /// Retires tasks and applies the scheduler's decisions until there are none left.
  void decide(unsigned worker_core, SchedulingPass& pass);
  void act_on(const scheduler::Decision& decision, SchedulingPass& pass);
  void resume(LocalTask& task);
  void end_suspension(LocalTask& task);
  /// Tells a running task that it has been asked to stop.
  void interrupt(LocalTask& task);
  void record_times(LocalTask& task, const ExecutionResult& execution, std::span<const unsigned> cores,
                    detail::Clock::time_point started, detail::Clock::time_point ended);
  /// Completes the task's event, releases what the task holds, and readies its dependants.
  void retire(LocalTask& task, SchedulingPass& pass);
  void release_buffers(LocalTask& task);
  void free_if_unused(Allocation& allocation);
  void release_tenant(scheduler::TenantState* state);
  std::string describe_shortage_of(const scheduler::Job& job) const;
  /// Lets an idle worker spin for new work. Returns false if the worker should sleep.
  bool idle(unsigned core, Workers::HasWork has_posted_work);

  std::unique_ptr<Engine> engine_;
  SubmissionQueue submissions_;
  /// Set while every core is taken. A submitter then needs no pass, because the next task to complete will run one.
  alignas(detail::cache_line_bytes) std::atomic<bool> saturated_{false};
  std::atomic<bool> long_queue_{false};  // set while hundreds of ready tasks are waiting
  std::atomic<bool> is_shared_{false};
  std::atomic<bool> contended_{false};  // a copy of `Scheduler::is_contended`, kept once the device is shared
  std::optional<detail::DeviceTrace> trace_;
  std::vector<unsigned> pinned_cores_;
  alignas(detail::cache_line_bytes) detail::SpinLock lock_;
  unsigned tiny_task_passes_ = 0;
  std::uint64_t next_serial_ = 0;
  scheduler::Scheduler scheduler_;
  Workers workers_;
};

}  // namespace yoke::local
