#pragma once

#include <optional>
#include <vector>

#include "jobs/targets.hpp"
#include "jobs/task_window.hpp"

namespace yoke::align {

/// Takes pairs one by one, batches the small ones into tasks, and delivers their hits in the same order.
class PairStream {
 public:
  /// `database` holds the targets, unless it is null.
  PairStream(const Setup& setup, const Targets* database, Meter& meter, const HitSink& sink);

  /// Fills in the hit's alignment and significance, from the best of `strands`.
  void add(Hit hit, std::span<const Strand> strands);
  void finish();

 private:
  /// A task in the making. Each hit has one pair of stretches for each strand that it tries.
  struct Batch {
    std::vector<Hit> hits;
    std::vector<std::span<const Strand>> strands;
    std::vector<kernels::Code> query_codes;
    std::vector<kernels::Stretch> queries;
    TargetArguments targets;
    TaskWindow::Size size;
    std::size_t task_bytes = 0;
  };

  void append(Hit hit, std::span<const Strand> strands);
  void close_batch();
  Batch take_batch();
  void submit_batch();
  /// `next()` yields the batch's alignments in turn.
  template <class Next>
  void deliver(Batch& batch, Next next) const;

  const Setup& setup_;
  const Targets* database_;
  Meter& meter_;
  const HitSink& sink_;
  Batch batch_;
  TaskWindow window_;
};

}  // namespace yoke::align
