#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "remote/client/remote_task.hpp"

namespace yoke::remote {

/// A client's unfinished tasks, each in a numbered slot that both sides know it by. Their number and their bytes are
/// bounded, so a server never has to stop reading. Nothing here locks.
class TaskSlots {
 public:
  void set_limits(std::size_t tasks, std::size_t bytes);
  bool has_capacity(std::size_t host_bytes) const;
  std::size_t size() const { return slots_.size() - free_.size(); }

  /// Sets the task's `slot`.
  void add(const std::shared_ptr<RemoteTask>& task);
  /// Throws `ProtocolError` if the slot is empty.
  const std::shared_ptr<RemoteTask>& at(std::uint64_t slot) const;

  /// For a task whose report and result have come. Marks as ended those tasks that now may be, and appends them.
  void complete(RemoteTask& task, RemoteTasks& ended);
  /// Marks all as ended.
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
