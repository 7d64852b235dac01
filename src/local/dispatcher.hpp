#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "core/device_trace.hpp"
#include "local/engine.hpp"
#include "local/intake.hpp"
#include "local/local_task.hpp"
#include "local/workers.hpp"
#include "scheduler/scheduler.hpp"
#include "yoke/device.hpp"

namespace yoke::local {

/// Carries tasks from the intake through the dependency graph and the scheduler to the workers.
///
/// It has no thread of its own. Whoever brings news (a submitter, a worker that has finished) takes the one lock, lets
/// the scheduler decide, and acts on the decisions after unlocking.
class Dispatcher : public std::enable_shared_from_this<Dispatcher> {
 public:
  /// The options' threads and memory must have been settled.
  Dispatcher(std::unique_ptr<Engine> engine, const Layout& layout, const DeviceOptions& options, std::string_view name);

  Engine& engine() const { return *engine_; }
  Intake& intake() { return intake_; }

  /// The task has a place in the intake.
  void submit(const std::shared_ptr<LocalTask>& task);
  /// As `submit`; but if the task can start now, this thread leads it.
  void submit_and_help(const std::shared_ptr<LocalTask>& task);
  /// Reports the end of one of the task's `outside_events`.
  void outside_event_ended(LocalTask& task, const detail::FailurePtr& failure);
  bool cancel(LocalTask& task);
  /// Leads a launched task. `worker_core` is the caller's, if it is a worker.
  void run(LocalTask& task, unsigned worker_core);

  /// Asks for room in the budget; the allocation's `answer` follows. It has yet to get its storage.
  Allocation& request_buffer(std::size_t bytes, Account* account);
  /// Withdraws the request, if it has had no answer.
  void drop_handle(Allocation& allocation);

  Account& open_account(const detail::Quota& quota);
  void change_backlog(Account& account, std::ptrdiff_t bytes);
  void close_account(Account& account);

  /// Its tasks go on without it.
  void close_stream(LocalStream& stream);

  DeviceStatus status();
  ClientStatus status(const Account& account, std::span<const std::shared_ptr<detail::EventState>> tasks);
  /// Waits for all tasks, then for the workers.
  void close();

 private:
  class TaskList;
  struct Turn;

  /// Runs `news(turn)` under the lock, and all that follows from it.
  template <class News>
  void take_turn(unsigned worker_core, const News& news, bool hurried = false);
  /// The one that this thread is running on, or `no_core`.
  unsigned own_core() const;
  void take_arrivals(Turn& turn);
  void follow_up(Turn& turn);
  void prepare_turn(bool hurried) const;
  void enter_graph(LocalTask& task, Turn& turn);
  void became_ready(LocalTask& task, Turn& turn);
  void decide(unsigned worker_core, Turn& turn);
  void act_on(const scheduler::Decision& decision, Turn& turn);
  void record_times(LocalTask& task, const Execution& execution, detail::Clock::time_point started,
                    detail::Clock::time_point ended);
  void retire(LocalTask& task, Turn& turn);
  void release_buffers(LocalTask& task);
  void free_if_unused(Allocation& allocation);
  void release_account(scheduler::Share* share);
  std::string shortage(const scheduler::Job& job) const;
  bool idle(unsigned core, Workers::HasErrand has_errand);

  std::unique_ptr<Engine> engine_;
  Intake intake_;
  /// While every core is taken, a submitter need not look for one: the next task to end will see the arrivals.
  alignas(detail::cache_line_bytes) std::atomic<bool> saturated_{false};
  std::atomic<bool> flooded_{false};
  std::optional<detail::DeviceTrace> trace_;
  std::vector<unsigned> pinned_cores_;
  alignas(detail::cache_line_bytes) detail::SpinLock lock_;
  unsigned hurried_turns_ = 0;
  std::uint64_t submissions_ = 0;
  scheduler::Scheduler scheduler_;
  Workers workers_;
};

}  // namespace yoke::local
