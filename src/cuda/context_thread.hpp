#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace yoke::cuda {

/// A thread that makes CUDA calls on behalf of other threads, in order. Making the calls on a user's thread would
/// change that thread's current device, and changing it back would create a context on a GPU that nobody asked for.
class ContextThread {
 public:
  ContextThread() : thread_(&ContextThread::run, this) {}
  ContextThread(const ContextThread&) = delete;
  ContextThread& operator=(const ContextThread&) = delete;
  /// Waits for all posted operations.
  ~ContextThread();

  /// Queues an operation. The caller may ignore the returned future.
  std::future<void> post(std::function<void()> operation);
  /// Runs an operation and waits for it. If it throws an `Error`, this throws a copy.
  void call(const std::function<void()>& operation);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable not_empty_;
  std::deque<std::packaged_task<void()>> operations_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace yoke::cuda
