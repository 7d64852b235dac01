#pragma once

#include <memory>
#include <vector>

#include "jobs/hit_pipeline.hpp"
#include "jobs/scan_tasks.hpp"

namespace yoke::align {

/// The stage of a scan that scores short queries against long targets, which it cuts into overlapping segments.
///
/// The segments fill the lanes and the cores even for one query. The overlap is the span of any optimal alignment, so
/// the segments with high scores are the query's `Places`.
class SegmentScan {
 public:
  SegmentScan(const JobContext& job, Pairing pairing, const HitPipeline& hits, const ScanTasks& tasks,
              TaskWindow& window);

  /// Whether the job has long targets with most of its residues. If not, it gets no segments.
  static bool suits(const JobContext& job, Pairing pairing);

  bool is_active() const { return !long_targets_.empty(); }
  bool is_long(std::size_t target) const;
  /// Returns the targets that are not cut, in their scan order.
  Piece short_targets() const { return short_targets_; }

  /// Submits the block's queries against each long target in which they are not proven.
  void submit(const QueryBlock& block);

 private:
  struct Segment {
    std::size_t target;
    Range range;
  };

  void submit_segments(const QueryBlock& block, std::vector<Segment> segments);
  void add_place(ScanQuery& query, std::size_t target, Place place) const;

  const JobContext& job_;
  const HitPipeline& hits_;
  const ScanTasks& tasks_;
  TaskWindow& window_;
  std::vector<std::size_t> long_targets_;
  std::vector<std::size_t> short_targets_;
};

}  // namespace yoke::align
