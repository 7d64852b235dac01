#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "jobs/targets.hpp"

namespace yoke::align {

/// Counts a job's planned and finished cells. While the job's thread waits for a task, this reports progress and checks
/// for a stop request.
class ProgressTracker {
 public:
  ProgressTracker(const Options& options, const SequenceSource* queries) : options_(options), queries_(queries) {}

  void plan(double cells) { planned_ += cells; }
  /// Waits for `task`, and then counts its `cells` as finished. Throws `Cancelled` if a stop is requested.
  void wait(const Event& task, double cells);

 private:
  void report() const;

  const Options& options_;
  const SequenceSource* queries_;
  double planned_ = 0;
  double done_ = 0;
};

/// Describes a pair for an error message. A task is described by its largest pair, which is the one a device refuses.
std::string describe_pair(const Sequence& query, const Sequence& target);

/// A sliding window of a job's tasks in flight. Devices run them in any order, but their results are consumed in the
/// order of submission. The window is wide enough to give the scheduler a choice. It is bounded, so that streaming an
/// input takes constant memory.
class TaskWindow {
 public:
  using Describe = std::function<std::string()>;
  /// The sequence arguments of one task.
  struct Sequences {
    Sequences(const Encoding& encoding, std::vector<kernels::Code> codes, std::vector<kernels::SequenceRange> ranges,
              TargetArguments target_arguments)
        : ambiguity(std::max(encoding.ambiguity_of(codes), target_arguments.ambiguity())),
          query_codes(std::move(codes)),
          queries(std::move(ranges)),
          targets(std::move(target_arguments)) {}

    Ambiguity ambiguity;
    std::vector<kernels::Code> query_codes;
    std::vector<kernels::SequenceRange> queries;
    TargetArguments targets;
    std::vector<kernels::Threshold> thresholds;  ///< None, or one for each query.
  };
  /// The work of an entry, and the host memory that it holds until its result is consumed.
  struct Size {
    double cells = 0;
    std::size_t host_bytes = 0;
    /// How many of the cells a CPU is expected to skip. A GPU computes them all.
    double skipped_cells = 0;
    bool suits_gpu = true;

    double cells_on_cpu() const { return std::max(cells - skipped_cells, 0.0); }
    Pool::Work work() const { return {cells_on_cpu(), suits_gpu ? cells : 1e9 * cells}; }
  };

  TaskWindow(const Setup& setup, ProgressTracker& progress) : setup_(setup), progress_(progress) {}
  TaskWindow(const TaskWindow&) = delete;
  TaskWindow& operator=(const TaskWindow&) = delete;
  /// Cancels the remaining tasks. There are none unless the job has failed.
  ~TaskWindow();

  /// Submits a task, whose result is later passed to `take`. This call may consume earlier results, and waits for them
  /// if the window is full. If the device refuses the task, the error message begins with `describe()`.
  template <class Element, class Take>
  void submit(const kernels::AlignKernel<Element>& kernel, Sequences sequences, Size size, Describe describe,
              Take take) {
    auto make = [kernel, models = setup_.models_for(sequences.ambiguity),
                 query_codes = In(std::move(sequences.query_codes)), queries = HostData(std::move(sequences.queries)),
                 target_codes = sequences.targets.take_codes(), targets = HostData(sequences.targets.take_ranges()),
                 thresholds = HostData(std::move(sequences.thresholds))](std::size_t member) {
      return kernel((*models)[member], query_codes, queries, target_codes(member), targets, thresholds);
    };
    auto result = std::make_shared<Future<std::vector<Element>>>(setup_.devices.submit(size.work(), std::move(make)));
    push({Event(*result), size, [result, take = std::move(take)]() mutable { take(result->get()); },
          std::move(describe)});
  }

  /// Queues `step`, to be called once the results of all tasks submitted so far have been consumed.
  void then(Size size, std::function<void()> step) { push({std::nullopt, size, std::move(step)}); }

  bool empty() const { return entries_.empty(); }

  /// Waits for all tasks, and consumes their results.
  void drain();

 private:
  struct Entry {
    std::optional<Event> task;
    Size size;
    std::function<void()> finish;
    Describe describe;
  };

  void push(Entry entry);
  void finish_oldest();

  const Setup& setup_;
  ProgressTracker& progress_;
  std::deque<Entry> entries_;
  std::size_t host_bytes_ = 0;
};

}  // namespace yoke::align
