#include "yoke/pipeline.hpp"

#include <algorithm>
#include <thread>

#include "core/event_state.hpp"

namespace yoke {

/// Runs one job. Its destructor asks the job to stop, and waits for it.
class Pipeline::JobThread {
 public:
  explicit JobThread(std::function<void(std::stop_token)> job)
      : thread_([this, job = std::move(job)](const std::stop_token& stop) {
          try {
            job(stop);
          } catch (...) {
            error_ = std::current_exception();
          }
          ended_->end(nullptr);
        }) {}

  Event ended() const { return Event(ended_); }
  void request_stop() { thread_.request_stop(); }
  /// Waits for the job, and throws what it threw.
  void join() {
    thread_.join();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::shared_ptr<detail::EventState> ended_ = std::make_shared<detail::EventState>();
  std::exception_ptr error_;
  std::jthread thread_;
};

Pipeline::~Pipeline() {
  // Inside this scope, cancelling does not wait for the answer of a server, which may be silent.
  const detail::NonBlockingScope scope;
  std::for_each(entries_.rbegin(), entries_.rend(), [](const Entry& entry) {
    if (entry.job) entry.job->request_stop();
    if (entry.task && !entry.task->erased()->fork_guard.inherited()) entry.task->erased()->cancel();
  });
}

void Pipeline::then(std::optional<Event> task, std::function<void()> step, std::size_t bytes) {
  push({std::move(task), std::move(step), bytes});
}

void Pipeline::start_job(std::function<void(std::stop_token)> job, std::function<void()> deliver, std::size_t bytes) {
  const auto thread = std::make_shared<JobThread>(std::move(job));
  push({thread->ended(), std::move(deliver), bytes, thread});
}

void Pipeline::push(Entry entry) {
  bytes_ += entry.bytes;
  entries_.push_back(std::move(entry));
  const auto is_full = [this] {
    return size() > options_.max_entries || (bytes_ > options_.max_bytes && size() > options_.min_entries);
  };
  while (is_full() || find_ready() != entries_.end()) deliver_next();
}

std::deque<Pipeline::Entry>::iterator Pipeline::find_ready() {
  if (options_.order == PipelineOptions::Order::completion) return std::ranges::find_if(entries_, &Entry::is_ready);
  return !empty() && entries_.front().is_ready() ? entries_.begin() : entries_.end();
}

void Pipeline::deliver_next() {
  if (empty()) return;
  auto next = find_ready();
  if (next == entries_.end()) {
    std::vector<Event> tasks(options_.order == PipelineOptions::Order::completion ? size() : 1, Event(nullptr));
    for (std::size_t index = 0; index < tasks.size(); ++index) tasks[index] = *entries_[index].task;
    next = entries_.begin() + static_cast<std::ptrdiff_t>(options_.control.wait_any(tasks));
  } else {
    options_.control.check();
  }
  const Entry entry = std::move(*next);
  entries_.erase(next);
  bytes_ -= entry.bytes;
  if (entry.job) entry.job->join();
  entry.deliver();
}

void Pipeline::drain() {
  while (!empty()) deliver_next();
}

}  // namespace yoke
