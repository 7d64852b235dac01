#pragma once

// Spares a search most of its exact scores.
//
// A target can become a hit only if its score reaches the query's cut: the lowest score that the cut-offs allow, or the
// score of the last of the best targets so far. The cut never falls, and a score is never above its upper bound. So a
// target whose bound is below the cut is no hit, not even by a tie. All others get their exact scores.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "jobs/hit_criteria.hpp"
#include "jobs/scan_tasks.hpp"

namespace yoke::align {

/// The stage of a scan that computes upper bounds first, and then rescores the targets that may be hits.
///
/// It rescores in two rounds. The first takes each query's best-bounded targets, which raises the cut to about its
/// final value. The second takes all whose bounds still reach the cut. Each round has a window of its own, so the
/// devices work on the next blocks meanwhile.
class BoundFilter {
 public:
  /// `window` is that of the scan's own tasks.
  BoundFilter(const JobContext& job, const HitCriteria& criteria, std::optional<std::size_t> top,
              const ScanTasks& tasks, TaskWindow& window);

  /// Starts on a block that will meet `targets`.
  void begin_block(std::shared_ptr<QueryBlock> block, Piece targets);
  /// Submits a piece for the current block and returns true, unless exact scores are likely to be cheaper.
  bool try_submit(Piece piece);
  /// Queues `step`, to be called once the current block has all its candidates. The blocks keep their order.
  void end_block(TaskWindow::Size size, std::function<void()> step);
  /// Waits until all blocks have ended.
  void drain();

 private:
  /// The targets of one block that have a bound but no score yet. Their candidates hold the bounds.
  struct Pending {
    std::shared_ptr<QueryBlock> block;
    std::vector<std::vector<Candidate>> by_query;
    std::size_t count = 0;
  };

  void take_bounds(Pending& pending, std::size_t query, std::span<const Candidate> bounds);
  bool will_be_rescored(const Candidate& bound) const;
  void rescore_best(Pending& pending);
  void rescore_rest(Pending& pending);
  void rescore(TaskWindow& window, const std::shared_ptr<QueryBlock>& block, std::size_t query,
               std::span<const Candidate> bounds);

  const JobContext& job_;
  std::optional<std::size_t> top_;
  const ScanTasks& tasks_;
  bool suits_job_;
  std::shared_ptr<Pending> current_;  // null if the current block gets no bounds
  /// The work that the bounds have saved so far, plus a small allowance for trying them. Its unit is an exact cell.
  double savings_ = 0;
  /// Whether the next piece must show that bounds pay, before more are submitted.
  bool on_trial_ = true;
  TaskWindow& bounds_;
  TaskWindow first_round_;
  TaskWindow second_round_;
};

}  // namespace yoke::align
