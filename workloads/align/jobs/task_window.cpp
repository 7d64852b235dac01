#include "jobs/task_window.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::align {

void ProgressTracker::wait(const Event& task, double cells) {
  for (bool ended = false; !ended; report()) {
    if (options_.stop.stop_requested()) throw Cancelled("the alignment was stopped on request");
    ended = task.wait_for(std::chrono::milliseconds(50));
    if (ended) done_ += cells;
  }
}

void ProgressTracker::report() const {
  if (!options_.on_progress) return;
  std::optional<double> fraction = queries_ ? queries_->fraction_read() : 1.0;
  if (fraction) *fraction *= planned_ > 0 ? std::min(done_ / planned_, 1.0) : 0;
  options_.on_progress({done_, fraction});
}

std::string describe_pair(const Sequence& query, const Sequence& target) {
  return fmt::format("query {} ({} letters) with target {} ({} letters)", query.name, query.letters.size(), target.name,
                     target.letters.size());
}

TaskWindow::~TaskWindow() {
  for (; !entries_.empty(); entries_.pop_back()) {
    if (entries_.back().task) entries_.back().task->cancel();
  }
}

void TaskWindow::push(Entry entry) {
  const std::size_t threads = setup_.threads;
  const std::size_t max_entries = 64 + 8 * threads;
  const std::size_t max_host_bytes = (6 + 2 * threads) << 20;
  host_bytes_ += entry.size.host_bytes;
  entries_.push_back(std::move(entry));
  while (!entries_.empty()) {
    const bool full = entries_.size() > max_entries || (host_bytes_ > max_host_bytes && entries_.size() > threads + 1);
    if (!full && entries_.front().task && !entries_.front().task->ready()) return;
    finish_oldest();
  }
}

void TaskWindow::drain() {
  while (!entries_.empty()) finish_oldest();
}

void TaskWindow::finish_oldest() {
  if (entries_.front().task) progress_.wait(*entries_.front().task, entries_.front().size.cells);
  const Entry entry = std::move(entries_.front());
  entries_.pop_front();
  host_bytes_ -= entry.size.host_bytes;
  try {
    if (entry.task) entry.task->wait();
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(fmt::format("{}: {}", entry.describe(), error.what()));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("{}: {}", entry.describe(), error.what()));
  }
  entry.finish();
}

}  // namespace yoke::align
