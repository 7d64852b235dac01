#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/event_state.hpp"
#include "pool/balancer.hpp"
#include "yoke/pool.hpp"

namespace yoke::pool {

/// Builds a task's call for the pool member with the given index.
using MakeCall = std::function<detail::Call(std::size_t member)>;

/// Submits a pool's tasks to the devices that the `Balancer` picks, and passes on their results. If a device is lost,
/// it retries the tasks that can safely run again.
class Router : public std::enable_shared_from_this<Router> {
 public:
  explicit Router(const std::vector<Pool::Member>& members);

  std::shared_ptr<detail::EventState> submit(Pool::Work work, MakeCall make,
                                             std::shared_ptr<detail::ResultStorage> result);

  /// The body of the pool's thread. Returns once `close` has been called and all tasks are complete.
  void run();
  void close();

 private:
  struct PoolTask;

  /// Submits the task to its assigned device. Returns false if that device's queue is full, so the caller must retry.
  bool try_dispatch(const std::shared_ptr<PoolTask>& task);
  void attempt_ended(const std::shared_ptr<PoolTask>& task, detail::FailurePtr failure, const TaskTimes& times);
  bool cancel(PoolTask& task);
  /// Completes the task and runs its callbacks. `guard` must be locked on entry, and is unlocked on return.
  void complete(PoolTask& task, detail::FailurePtr failure, std::unique_lock<std::mutex>& guard);

  std::vector<Device> devices_;
  std::mutex mutex_;
  std::condition_variable state_changed_;
  std::condition_variable capacity_freed_;
  Balancer balancer_;
  detail::FailurePtr last_loss_;
  std::size_t unfinished_ = 0;
  std::size_t in_callbacks_ = 0;  // tasks that are complete, but whose callbacks have not all run
  bool closing_ = false;
};

}  // namespace yoke::pool
