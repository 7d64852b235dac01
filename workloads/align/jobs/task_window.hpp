#pragma once

#include <functional>
#include <optional>

#include "jobs/targets.hpp"
#include "yoke/pipeline.hpp"

namespace yoke::align {

/// Counts a job's planned and finished cells, and reports them.
class ProgressTracker {
 public:
  ProgressTracker(const Options& options, const SequenceSource* queries) : options_(options), queries_(queries) {}

  void plan(double cells) { planned_ += cells; }
  void finish(double cells);
  Control control() const;

 private:
  void report() const;

  const Options& options_;
  const SequenceSource* queries_;
  double planned_ = 0;
  double done_ = 0;
};

/// Describes a pair for an error message. A task is described by its largest pair, which is the one a device refuses.
std::string describe_pair(const Sequence& query, const Sequence& target);

/// The pipeline of one stage of a job. It is wide enough to give the scheduler a choice, and bounded, so that streaming
/// an input takes constant memory.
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
    double cells_on_gpu() const { return suits_gpu ? cells : 1e9 * cells; }
  };

  TaskWindow(const Setup& setup, ProgressTracker& progress);

  /// Submits a task, whose result is later passed to `take`. This call may consume earlier results, and waits for them
  /// if the window is full. If the device refuses the task, the error message begins with `describe()`.
  template <class Element, class Take>
  void submit(const kernels::AlignKernel<Element>& kernel, Sequences sequences, Size size, Describe describe,
              Take take) {
    auto task =
        kernel(setup_.model_for(sequences.ambiguity), std::move(sequences.query_codes), std::move(sequences.queries),
               sequences.targets.take_codes(), sequences.targets.take_ranges(), std::move(sequences.thresholds));
    const auto result = std::make_shared<Future<std::vector<Element>>>(
        setup_.devices.submit(std::move(task).estimate(size.cells_on_cpu(), size.cells_on_gpu())));
    auto finish = [this, result, size, describe = std::move(describe), take = std::move(take)]() mutable {
      throw_if_failed(*result, describe);
      progress_.finish(size.cells);
      take(result->get());
    };
    pipeline_.then(*result, std::move(finish), size.host_bytes);
  }

  /// Queues `step`, to be called once the results of all tasks submitted so far have been consumed.
  void then(Size size, std::function<void()> step) { pipeline_.then(std::nullopt, std::move(step), size.host_bytes); }

  bool empty() const { return pipeline_.empty(); }
  void drain() { pipeline_.drain(); }

 private:
  static void throw_if_failed(const Event& task, const Describe& describe);

  const Setup& setup_;
  ProgressTracker& progress_;
  Pipeline pipeline_;
};

}  // namespace yoke::align
