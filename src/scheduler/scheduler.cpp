#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::scheduler {
namespace {

/// How far down the order to look for a task that fits; it bounds the cost of a decision.
constexpr std::size_t backfill_depth = 64;

/// `task`'s part of `cores`, if they were divided in proportion to work.
double share_of(unsigned cores, const Job& task, double all_work, std::size_t all_tasks) {
  if (all_work <= 0) return cores / static_cast<double>(all_tasks);
  return cores * std::min(1.0, task.demand.work / all_work);
}

}  // namespace

Scheduler::Scheduler(const Topology& topology, std::size_t memory_bytes, Policy policy)
    : memory_{.budget = memory_bytes}, waiting_(policy), placement_(topology), policy_(policy) {}

void Scheduler::submitted(Job& task) {
  if (hopeless(task)) {
    refused_.push_back(&task);
  } else {
    waiting_.add(task);
  }
}

void Scheduler::cancelled(Job& task) {
  if (std::erase(refused_, &task) == 0) waiting_.remove(task);
}

void Scheduler::finished(Job& task) {
  placement_.give_back(task.leader);
  memory_.reserved -= task.demand.bytes_on(task.threads);
  running_work_ = --running_ == 0 ? 0 : running_work_ - task.demand.work;
}

void Scheduler::buffer_requested(Job& buffer) {
  if (hopeless(buffer)) {
    buffers_.push_front(&buffer);
  } else {
    buffers_.push_back(&buffer);
  }
}

void Scheduler::buffer_request_withdrawn(Job& buffer) { std::erase(buffers_, &buffer); }

void Scheduler::buffer_dropped(std::size_t bytes) {
  memory_.held -= bytes;
  memory_.draining += bytes;
}

void Scheduler::buffer_freed(std::size_t bytes) { memory_.draining -= bytes; }

std::optional<Decision> Scheduler::next_answer(unsigned idle_core) {
  if (!refused_.empty()) {
    Job* task = refused_.front();
    refused_.pop_front();
    return Decision{Decision::Kind::refuse_task, task};
  }
  const Job& buffer = *buffers_.front();
  if (hopeless(buffer)) return answer_buffer(Decision::Kind::refuse_buffer);
  if (buffer.demand.memory_bytes <= memory_.free()) return answer_buffer(Decision::Kind::grant_buffer);
  // Hold new tasks back if the running ones will leave enough room. If not, queued tasks must free their buffers.
  if (buffer.demand.memory_bytes <= memory_.free() + memory_.reserved) return std::nullopt;
  return waiting_.empty() || placement_.free_cores() == 0 ? std::nullopt : next_task(idle_core);
}

// Nothing runs and nothing can start, so draining buffers are in the way. Their tasks wait behind these, or for another
// device. A wait that began before these were submitted cannot depend on them, and so will end.
std::optional<Decision> Scheduler::break_deadlock() {
  Job* earliest = &waiting_.oldest();
  for (Job* task = earliest; task != nullptr; task = task->by_age.next) {
    if (task->serial < earliest->serial) earliest = task;
  }

  if (!outside_waits_.empty() && *outside_waits_.begin() < earliest->serial) return std::nullopt;
  waiting_.remove(*earliest);
  return Decision{Decision::Kind::refuse_task, earliest};
}

Decision Scheduler::answer_buffer(Decision::Kind kind) {
  Job* buffer = buffers_.front();
  buffers_.pop_front();
  if (kind == Decision::Kind::grant_buffer) {
    memory_.held += buffer->demand.memory_bytes;
    memory_.peak = std::max(memory_.peak, memory_.used());
  }
  return {kind, buffer};
}

std::optional<Decision> Scheduler::next_task(unsigned idle_core) {
  if (Job& oldest = waiting_.oldest(); &oldest == &waiting_.first()) {
    if (std::optional<Decision> decision = try_to_launch(oldest, idle_core)) return decision;
  }
  const std::optional<Decision> decision = backfill(idle_core);
  return !decision && running_ == 0 ? break_deadlock() : decision;
}

std::optional<Decision> Scheduler::backfill(unsigned idle_core) {
  Job& oldest = waiting_.oldest();
  Job& first = waiting_.first();
  // With nothing running, waiting brings no relief, and any task that fits may free a draining buffer.
  const bool stalled = running_ == 0;

  if (oldest.times_passed >= max_passes) {
    std::optional<Decision> decision = try_to_launch(oldest, idle_core);
    if (decision || !stalled) return decision;
  }
  const bool may_pass = policy_ != Policy::fifo && first.times_passed < max_passes;
  std::size_t candidates = may_pass ? backfill_depth : 1;
  if (stalled) candidates = waiting_.size();

  std::optional<Decision> decision;
  const Job* task =
      waiting_.find(candidates, [&](Job& job) { return (decision = try_to_launch(job, idle_core)).has_value(); });
  if (task && task != &oldest) ++oldest.times_passed;
  if (task && task != &first && &first != &oldest) ++first.times_passed;
  return decision;
}

std::optional<Decision> Scheduler::try_to_launch(Job& task, unsigned idle_core) {
  if (hopeless(task)) {
    waiting_.remove(task);
    return Decision{Decision::Kind::refuse_task, &task};
  }
  const unsigned threads = team_size(task);
  if (threads == 0) return std::nullopt;

  waiting_.remove(task);
  task.threads = threads;
  task.leader =
      placement_.take(threads, task.demand.preferred_core == no_core ? idle_core : task.demand.preferred_core);
  memory_.reserved += task.demand.bytes_on(threads);
  memory_.peak = std::max(memory_.peak, memory_.used());
  running_work_ += task.demand.work;
  ++running_;
  return Decision{Decision::Kind::launch_task, &task};
}

unsigned Scheduler::team_size(const Job& task) const {
  const Demand& demand = task.demand;
  const unsigned free = placement_.free_cores();
  if (demand.min_threads > free || demand.least_bytes() > memory_.free()) return 0;
  if (demand.max_threads == demand.min_threads) return demand.min_threads;

  std::size_t most = demand.max_threads;
  if (demand.memory_bytes_per_thread > 0) {
    most = std::min(most, (memory_.free() - demand.memory_bytes) / demand.memory_bytes_per_thread);
  }
  const auto within_limits = [&](double threads) {
    return std::clamp(std::round(threads), static_cast<double>(demand.min_threads), static_cast<double>(most));
  };

  // Cores in proportion to work let all tasks end together. A team can't grow later, so a task that deserves far more
  // than is free waits for it.
  const double deserved = within_limits(
      share_of(placement_.cores(), task, waiting_.total_work() + running_work_, waiting_.size() + running_));
  if (free < 0.75 * deserved) return 0;
  const double offered = within_limits(share_of(free, task, waiting_.total_work(), waiting_.size()));
  return std::min(free, static_cast<unsigned>(std::max(deserved, offered)));
}

}  // namespace yoke::scheduler
