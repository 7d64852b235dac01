#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include "yoke/control.hpp"
#include "yoke/export.h"

namespace yoke {

/// The order and the bounds of a `Pipeline`.
struct PipelineOptions {
  enum class Order : std::uint8_t { submission, completion };

  Order order = Order::submission;
  /// The most entries that stay in flight when a call returns.
  std::size_t max_entries = 64;
  /// The most host memory that they hold, by the sizes given with them. It limits only what exceeds `min_entries`.
  std::size_t max_bytes = SIZE_MAX;
  std::size_t min_entries = 1;
  Control control;
};

/// Keeps a bounded number of tasks in flight, and delivers their results on the calling thread. So a program can stream
/// any amount of input through a device or a pool in constant memory.
///
///     yoke::Pipeline pipeline;
///     while (auto block = read_block()) pipeline.add(pool.submit(compress, *std::move(block)), write_block);
///     pipeline.drain();
///
/// Each call that adds an entry delivers those that are ready, and waits for more if the pipeline is full. A task's
/// error is thrown by the call that would have delivered it. Only one thread may use a pipeline.
class YOKE_API Pipeline {
 public:
  explicit Pipeline(PipelineOptions options = {}) : options_(std::move(options)) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  /// Cancels the tasks that have not been delivered. It also stops the jobs, and waits for those.
  ~Pipeline();

  /// Adds a task, whose result is later passed to `take`. `bytes` is the host memory that it holds until then.
  template <class R, class Take>
  void add(Future<R> task, Take take, std::size_t bytes = 0) {
    const auto result = std::make_shared<Future<R>>(std::move(task));
    then(
        *result, [result, take = std::move(take)]() mutable { take(result->get()); }, bytes);
  }

  /// Adds `step`, to be called once `task` has completed, successfully or not. Without a task, it is ready at once.
  void then(std::optional<Event> task, std::function<void()> step, std::size_t bytes = 0);

  /// Calls `job(stop)` on a thread of its own, and later passes its result to `take`. Unlike a task, a job may wait for
  /// tasks, as an optimiser does. It should throw soon after its `std::stop_token` asks for a stop.
  template <class Job, class Take>
  void add_job(Job job, Take take, std::size_t bytes = 0) {
    const auto result = std::make_shared<detail::ValueStorage<std::invoke_result_t<Job&, std::stop_token>>>();
    start_job([result, job = std::move(job)](const std::stop_token& stop) mutable { result->set(job(stop)); },
              [result, take = std::move(take)]() mutable { take(result->take()); }, bytes);
  }

  /// Returns the number of entries that have not been delivered.
  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

  /// Waits for one entry, if there is any, and delivers it.
  void deliver_next();
  /// Delivers all entries.
  void drain();

 private:
  class JobThread;
  struct Entry {
    bool is_ready() const { return !task || task->ready(); }

    std::optional<Event> task;
    std::function<void()> deliver;
    std::size_t bytes = 0;
    std::shared_ptr<JobThread> job;
  };

  void start_job(std::function<void(std::stop_token)> job, std::function<void()> deliver, std::size_t bytes);
  void push(Entry entry);
  /// Returns the entry that can be delivered without waiting, or the end.
  std::deque<Entry>::iterator find_ready();

  PipelineOptions options_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace yoke
