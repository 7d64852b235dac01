#include "remote/client/task_slots.hpp"

#include <algorithm>
#include <utility>

namespace yoke::remote {

void TaskSlots::set_limits(std::size_t tasks, std::size_t bytes) {
  max_tasks_ = tasks;
  max_bytes_ = bytes;
}

bool TaskSlots::has_capacity(std::size_t host_bytes) const {
  return size() < max_tasks_ && (host_bytes == 0 || host_bytes_ == 0 || host_bytes_ + host_bytes <= max_bytes_);
}

bool TaskSlots::all_cancelled() const {
  return std::ranges::all_of(slots_,
                             [](const std::shared_ptr<RemoteTask>& task) { return !task || task->is_cancelled; });
}

void TaskSlots::add(const std::shared_ptr<RemoteTask>& task) {
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  task->slot = free_.back();
  free_.pop_back();
  slots_[task->slot] = task;
  host_bytes_ += task->host_bytes;
}

const std::shared_ptr<RemoteTask>& TaskSlots::at(std::uint64_t slot) const {
  if (slot >= slots_.size() || !slots_[slot])
    throw wire::ProtocolError("the server speaks of a task that it does not have");
  return slots_[slot];
}

void TaskSlots::remove(RemoteTask& task, RemoteTasks& ended) {
  host_bytes_ -= task.host_bytes;
  free_.push_back(task.slot);
  ended.push_back(std::move(slots_[task.slot]));
  task.mark_ended(task.reported_failure);
}

void TaskSlots::complete(RemoteTask& task, RemoteTasks& ended) {
  // A task whose failure is its own, such as a cancelled or refused one, completes without waiting for predecessors.
  const bool failed_by_itself = task.reported_failure && !task.reported_failure->inherited;
  if (--task.unmet_conditions > 0 && !failed_by_itself) return;
  std::size_t next = ended.size();
  for (remove(task, ended); next < ended.size(); ++next) {
    for (const std::shared_ptr<RemoteTask>& successor : std::exchange(ended[next]->successors, {})) {
      if (!successor->ended() && --successor->unmet_conditions == 0) remove(*successor, ended);
    }
  }
}

RemoteTasks TaskSlots::fail_all(const detail::FailurePtr& failure) {
  RemoteTasks ended;
  for (const std::shared_ptr<RemoteTask>& task : slots_) {
    if (!task) continue;
    task->reported_failure = failure;
    task->successors.clear();
    remove(*task, ended);
  }
  return ended;
}

}  // namespace yoke::remote
