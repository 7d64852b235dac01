#include "local/intake.hpp"

#include <mutex>
#include <utility>

#include "local/local_task.hpp"

namespace yoke::local {

bool Intake::try_enter(std::size_t bytes) {
  const std::scoped_lock guard(entered_.lock);
  const auto has_room = [&] {
    const std::size_t carried = entered_.total.bytes - entered_.known_left.bytes;
    return entered_.total.tasks - entered_.known_left.tasks < limit_.tasks &&
           (bytes == 0 || carried == 0 || carried + bytes <= limit_.bytes);
  };
  if (!has_room()) {
    entered_.known_left = {left_.tasks, left_.bytes};
    if (!has_room()) return false;
  }
  ++entered_.total.tasks;
  entered_.total.bytes += bytes;
  return true;
}

void Intake::enter(std::size_t bytes) {
  if (try_enter(bytes)) return;
  detail::NonBlockingScope::check_may_block("submitting to a full queue");
  // Waking for every free place would cost more than short tasks do. But the queue may never halve, since its tasks
  // may be waiting for this very thread.
  const std::size_t left_so_far = left_.tasks;
  const std::size_t enough = left_so_far + (tasks() + 1) / 2;
  left_.tasks_for_relief = enough;
  left_.relief.sleep_until([&] { return left_.tasks >= enough; }, detail::Clock::now() + std::chrono::milliseconds(8));
  left_.task_left.sleep_until([&] { return try_enter(bytes); });
}

void Intake::enter_regardless() {
  const std::scoped_lock guard(entered_.lock);
  ++entered_.total.tasks;
}

void Intake::leave(std::size_t bytes) {
  // The caller's unlocking orders these before the bells.
  left_.bytes.store(left_.bytes.load(std::memory_order_relaxed) + bytes, std::memory_order_release);
  left_.tasks.store(left_.tasks.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

void Intake::wake_submitters() {
  left_.task_left.notify_all();
  if (left_.tasks >= left_.tasks_for_relief) left_.relief.notify_all();
}

void Intake::wait_until_empty() {
  left_.task_left.sleep_until([&] { return tasks() == 0; });
}

std::size_t Intake::tasks() {
  const std::scoped_lock guard(entered_.lock);
  return entered_.total.tasks - left_.tasks;
}

bool Intake::push(LocalTask& task) {
  // Guessing at an empty list fetches the line once, where reading it first would fetch it twice.
  task.next = nullptr;
  while (!door_.newest.compare_exchange_weak(task.next, &task)) continue;
  return door_.watchers > 0;
}

LocalTask* Intake::take_arrivals() {
  if (!newest_arrival()) return nullptr;
  LocalTask* oldest = nullptr;
  for (LocalTask* task = door_.newest.exchange(nullptr); task != nullptr;) {
    LocalTask::prefetch(task);
    LocalTask* older = std::exchange(task->next, oldest);
    oldest = std::exchange(task, older);
  }
  return oldest;
}

}  // namespace yoke::local
