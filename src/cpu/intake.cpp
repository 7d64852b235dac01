#include "cpu/intake.hpp"

#include <utility>

#include "cpu/cpu_task.hpp"

namespace yoke::cpu {
namespace {

/// Adds `amount` unless that would pass `limit`. An empty counter takes anything.
bool add_within(std::atomic<std::size_t>& counter, std::size_t amount, std::size_t limit) {
  std::size_t seen = counter.load();
  do {
    if (seen > 0 && seen + amount > limit) return false;
  } while (!counter.compare_exchange_weak(seen, seen + amount));
  return true;
}

}  // namespace

bool Intake::try_enter(std::size_t bytes) {
  if (bytes == 0) return add_within(tasks_, 1, max_tasks_);
  if (tasks_ >= max_tasks_ || !add_within(bytes_, bytes, max_bytes_)) return false;
  if (add_within(tasks_, 1, max_tasks_)) return true;
  // Another took the last place. The bytes held meanwhile may have sent a third to sleep.
  bytes_ -= bytes;
  wake_submitters();
  return false;
}

void Intake::enter(std::size_t bytes) {
  if (try_enter(bytes)) return;
  detail::NonBlockingScope::check_may_block("submitting to a full queue");
  // Waking for every free place would cost more than short tasks do. But the queue may never halve, since its tasks
  // may be waiting for this very thread.
  became_half_empty_.sleep_until([&] { return half_empty(); }, detail::Clock::now() + std::chrono::milliseconds(2));
  task_left_.sleep_until([&] { return try_enter(bytes); });
}

void Intake::leave(std::size_t bytes) {
  if (bytes > 0) bytes_ -= bytes;
  --tasks_;
}

void Intake::wake_submitters() {
  task_left_.ring();
  if (half_empty()) became_half_empty_.ring();
}

void Intake::wait_until_empty() {
  task_left_.sleep_until([&] { return tasks_ == 0; });
}

bool Intake::push(CpuTask& task) {
  task.next = newest_.load();
  while (!newest_.compare_exchange_weak(task.next, &task)) detail::relax();
  return watchers_ > 0;
}

CpuTask* Intake::take_arrivals() {
  if (!has_arrivals()) return nullptr;
  CpuTask* oldest = nullptr;
  for (CpuTask* task = newest_.exchange(nullptr); task != nullptr;) {
    CpuTask* older = std::exchange(task->next, oldest);
    oldest = std::exchange(task, older);
  }
  return oldest;
}

}  // namespace yoke::cpu
