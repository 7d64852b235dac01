#include "jobs/task_window.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::align {

void ProgressTracker::finish(double cells) {
  done_ += cells;
  report();
}

Control ProgressTracker::control() const {
  return {options_.stop, options_.on_progress ? std::function([this] { report(); }) : nullptr};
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

TaskWindow::TaskWindow(const Setup& setup, ProgressTracker& progress)
    : setup_(setup),
      progress_(progress),
      pipeline_({.max_entries = 64 + 8 * setup.threads,
                 .max_bytes = (6 + 2 * setup.threads) << 20,
                 .min_entries = setup.threads + 1,
                 .control = progress.control()}) {}

void TaskWindow::throw_if_failed(const Event& task, const Describe& describe) try {
  task.wait();
} catch (const OutOfMemory& error) {
  throw OutOfMemory(fmt::format("{}: {}", describe(), error.what()));
} catch (const InvalidArgument& error) {
  throw InvalidArgument(fmt::format("{}: {}", describe(), error.what()));
}

}  // namespace yoke::align
