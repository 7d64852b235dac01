#pragma once

#include <optional>
#include <vector>

#include "jobs/targets.hpp"
#include "jobs/task_window.hpp"

namespace yoke::align {

/// Aligns a stream of pairs. It batches small pairs into tasks, and delivers the hits in the order of the pairs.
class PairStream {
 public:
  /// `database` is the database that the targets belong to, or null if they belong to none.
  PairStream(const Setup& setup, const Targets* database, ProgressTracker& progress, const HitSink& sink);

  /// Queues a pair. The sink later gets `hit` with the alignment and significance of the best of `strands`.
  void add(Hit hit, std::span<const Strand> strands);
  /// Submits the last batch, and waits until all hits are delivered.
  void finish();

 private:
  /// The pairs collected for the next task. A hit has one query range and one target range for each strand to try.
  struct Batch {
    std::vector<Hit> hits;
    std::vector<std::span<const Strand>> strands;
    std::vector<kernels::Code> query_codes;
    std::vector<kernels::SequenceRange> queries;
    TargetArguments targets;
    TaskWindow::Size size;
    std::size_t task_bytes = 0;
  };

  void append(Hit hit, std::span<const Strand> strands);
  void close_batch();
  Batch take_batch();
  void submit_batch();
  /// Completes the batch's hits and passes them to the sink. Each call of `next()` must return the next alignment.
  template <class Next>
  void deliver(Batch& batch, Next next) const;

  const Setup& setup_;
  const Targets* database_;
  ProgressTracker& progress_;
  const HitSink& sink_;
  Batch batch_;
  TaskWindow window_;
};

}  // namespace yoke::align
