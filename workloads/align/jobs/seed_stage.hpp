#pragma once

#include <functional>
#include <memory>

#include "jobs/hit_pipeline.hpp"
#include "jobs/segment_scan.hpp"

namespace yoke::align {

/// The stage of a scan that looks for the queries' `Places` by seeds, before any matrix is computed.
///
/// The kernel proves that it has found all alignments from some score on. That settles each target whose best is so
/// high that no lower alignment matters. If a job keeps only each query's best target, it settles all other targets
/// too.
class SeedStage {
 public:
  SeedStage(const JobContext& job, Pairing pairing, const HitPipeline& hits, const SegmentScan& segments);

  bool is_active() const { return is_active_; }

  /// Queues `step`, to be called once the block's queries have what seeds can prove. The blocks keep their order.
  void submit(const std::shared_ptr<QueryBlock>& block, std::function<void()> step);
  void drain() { window_.drain(); }

 private:
  TaskWindow::Sequences arguments_for(const QueryBlock& block) const;
  void take_windows(const QueryBlock& block, std::vector<kernels::Window> windows);
  /// Takes all windows of one query's strands, in the order of their targets. Returns whether they prove anything.
  bool take_proof(ScanQuery& query, std::span<const kernels::Window> windows) const;

  const JobContext& job_;
  const HitPipeline& hits_;
  const SegmentScan& segments_;
  bool is_active_;
  // After a block in which seeds have proven next to nothing, ever more blocks get none.
  std::size_t failures_ = 0;
  std::size_t blocks_to_skip_ = 0;
  TaskWindow window_;
};

}  // namespace yoke::align
