#pragma once

#include <vector>

#include "jobs/hit_criteria.hpp"

namespace yoke::align {

/// Finds the hits of a pair that come after its best one.
///
/// Each is the best alignment within a part of the target, or within a part of the query, that no better hit covers. So
/// every copy of a repeat is found once, in either sequence, and no hit is a mere variant of a better one. The kernels
/// know nothing of this: they align those parts as pairs of their own.
class FurtherHits {
 public:
  FurtherHits(const JobContext& job, const HitCriteria& criteria, HitSink sink)
      : job_(job), criteria_(criteria), sink_(std::move(sink)) {}

  /// Takes a pair's best hit. The sink later gets it, followed by those further hits that meet the cut-offs.
  void add(Hit best);
  /// Completes the pairs that are waiting. They are searched together, so that their parts can share tasks.
  void finish();

 private:
  const JobContext& job_;
  const HitCriteria& criteria_;
  HitSink sink_;
  std::vector<Hit> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace yoke::align
