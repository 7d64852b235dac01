#include "cuda/context_thread.hpp"

#include <pthread.h>

#include "core/failure.hpp"

namespace yoke::cuda {

ContextThread::~ContextThread() {
  post([this] { stopping_ = true; });
  thread_.join();
}

std::future<void> ContextThread::post(std::function<void()> operation) {
  const std::scoped_lock guard(mutex_);
  std::future<void> done = operations_.emplace_back(std::move(operation)).get_future();
  not_empty_.notify_one();
  return done;
}

// The error is copied instead of passed through the future. ThreadSanitizer cannot see the reference count of an
// exception that two threads share, and would report a race.
void ContextThread::call(const std::function<void()>& operation) {
  detail::FailurePtr failure;
  post([&] {
    try {
      operation();
    } catch (const Error& error) {
      failure = detail::make_failure(error.code(), error.what());
    }
  }).get();
  if (failure) detail::raise(*failure);
}

void ContextThread::run() {
  pthread_setname_np(pthread_self(), "yoke cuda");
  while (!stopping_) {
    std::unique_lock guard(mutex_);
    not_empty_.wait(guard, [this] { return !operations_.empty(); });
    std::packaged_task<void()> operation = std::move(operations_.front());
    operations_.pop_front();
    guard.unlock();
    operation();
  }
}

}  // namespace yoke::cuda
