#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "remote/client/remote_task.hpp"

namespace yoke::remote {

/// A client's unfinished tasks. Each occupies a numbered slot, by which both sides identify it. The number of tasks and
/// the size of their host data are bounded, so the server never has to stop reading. The caller does the locking.
class TaskSlots {
 public:
  void set_limits(std::size_t tasks, std::size_t bytes);
  bool has_capacity(std::size_t host_bytes) const;
  std::size_t size() const { return slots_.size() - free_.size(); }

  bool all_cancelled() const;

  /// Puts the task in a free slot, and sets its `slot`.
  void add(const std::shared_ptr<RemoteTask>& task);
  /// Throws `ProtocolError` if the slot is empty.
  const std::shared_ptr<RemoteTask>& at(std::uint64_t slot) const;

  /// Call this once the task's `Done` and result have arrived. Unless it still waits for a predecessor, it is marked
  /// complete, along with the successors that waited only for it. All of those are appended to `ended`.
  void complete(RemoteTask& task, RemoteTasks& ended);
  /// Marks every task as failed, and returns them all.
  RemoteTasks fail_all(const detail::FailurePtr& failure);

 private:
  void remove(RemoteTask& task, RemoteTasks& ended);

  RemoteTasks slots_;
  std::vector<std::uint32_t> free_;
  std::size_t host_bytes_ = 0;
  std::size_t max_tasks_ = 0;
  std::size_t max_bytes_ = 0;
};

}  // namespace yoke::remote
