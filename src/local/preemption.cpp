// Implements `Preemption`, and the part of `Dispatcher` that suspends and resumes tasks.

#include "local/preemption.hpp"

#include "local/scheduling_pass.hpp"

namespace yoke::local {
namespace {

using namespace std::chrono_literals;
using detail::Clock;

/// A task runs at least this long before it gives way, so that short tasks never pay for a suspension.
constexpr Clock::duration first_slice = 10ms;
constexpr Clock::duration check_interval = 1ms;
/// A suspended task may hold a lock that the tasks on its cores are waiting for. So after this long without cores, it
/// runs for as long beside them.
constexpr Clock::duration max_sleep = 2s;

}  // namespace

Preemption::Preemption(LocalTask& task, std::span<const unsigned> cores, Clock::time_point started)
    : task_(task), first_cores_(cores), next_check_(started + first_slice) {}

void Preemption::give_way_if_due() {
  if (!task_.dispatcher.may_be_contended()) return;
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next_check_;
  if (now >= due && suspended_at_.load() == Clock::time_point() &&
      next_check_.compare_exchange_strong(due, Clock::time_point::max())) {
    task_.dispatcher.suspend_if_due(task_, *this);
    next_check_ = now + check_interval;
  }
  sleep_while_suspended(now);
}

void Preemption::sleep_while_suspended(Clock::time_point now) {
  const Clock::time_point since = suspended_at_;
  const auto periods = (now - since) / max_sleep;
  if (since == Clock::time_point() || periods % 2 == 1) return;
  detail::count_awake_workers(-1);
  wakeup_.sleep_until([&] { return suspended_at_.load() == Clock::time_point() || task_.stop_requested; },
                      since + (periods + 1) * max_sleep);
  detail::count_awake_workers(+1);
}

void Dispatcher::suspend_if_due(LocalTask& task, Preemption& preemption) {
  std::vector<unsigned> cores;
  run_pass(scheduler::no_core, [&](SchedulingPass& pass) {
    decide(scheduler::no_core, pass);
    if (task.is_suspended || !scheduler_.should_give_way(task)) return;
    const std::span<const unsigned> team = scheduler_.placement().team(task.leader);
    cores.assign(team.begin(), team.end());
  });
  // This may start threads, which takes too long to do under the lock.
  std::vector<Worker*> workers = cores.empty() ? std::vector<Worker*>() : workers_.take_spares(cores);
  if (workers.empty()) return;
  if (preemption.saved_cores_.empty()) preemption.saved_cores_ = cores;
  run_pass(scheduler::no_core, [&](SchedulingPass&) {
    workers_.exchange(cores, workers);
    preemption.workers_ = std::move(workers);
    preemption.suspended_at_ = Clock::now();
    task.suspension = &preemption;
    scheduler_.suspended(task);
  });
}

void Dispatcher::resume(LocalTask& task) {
  workers_.exchange(scheduler_.placement().team(task.leader), task.suspension->workers_);
  end_suspension(task);
}

// The task cannot complete while the caller holds the lock, so its `Preemption` still exists.
void Dispatcher::end_suspension(LocalTask& task) {
  Preemption& preemption = *std::exchange(task.suspension, nullptr);
  workers_.return_spares(std::exchange(preemption.workers_, {}));
  preemption.suspended_at_ = Clock::time_point();
  preemption.wakeup_.notify_all();
}

void Dispatcher::interrupt(LocalTask& task) {
  task.suspension ? task.suspension->wakeup_.notify_all() : engine_->interrupt(task.leader);
}

}  // namespace yoke::local
