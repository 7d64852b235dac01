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

using MakeCall = std::function<detail::Call(std::size_t member)>;

/// Carries a pool's tasks to the devices that the balancer picks, and their ends back.
class Router : public std::enable_shared_from_this<Router> {
 public:
  explicit Router(const std::vector<Pool::Member>& members);

  std::shared_ptr<detail::EventState> submit(double work, MakeCall make, std::shared_ptr<detail::ResultStorage> result);

  /// The pool's thread. Returns when `close` has been called and all tasks have ended.
  void run();
  void close();

 private:
  struct PoolTask;

  /// Says whether the device had room in its queue.
  bool try_dispatch(const std::shared_ptr<PoolTask>& task);
  void attempt_ended(const std::shared_ptr<PoolTask>& task, detail::FailurePtr failure, const TaskTimes& times);
  bool cancel(PoolTask& task);
  /// Needs the lock, and frees it.
  void complete(PoolTask& task, detail::FailurePtr failure, std::unique_lock<std::mutex>& guard);

  std::vector<Device> devices_;
  std::mutex mutex_;
  std::condition_variable state_changed_;
  std::condition_variable capacity_freed_;
  Balancer balancer_;
  detail::FailurePtr last_loss_;
  std::size_t unfinished_ = 0;
  std::size_t in_callbacks_ = 0;  // ended, but not through their callbacks
  bool closing_ = false;
};

}  // namespace yoke::pool
