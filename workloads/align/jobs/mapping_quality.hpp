#pragma once

#include <span>
#include <vector>

#include "jobs/hit_criteria.hpp"

namespace yoke::align {

/// Sets each hit's mapping quality.
///
/// A query's first best hit gets the Phred score of its lead over the next best place for the same part of the query,
/// on any target or strand. A tie gives 0, and so does every other hit.
class MappingQuality {
 public:
  MappingQuality(const JobContext& job, const HitCriteria& criteria, HitSink sink)
      : job_(job), criteria_(criteria), sink_(std::move(sink)) {}

  /// The hits of a query must come one after another. The sink later gets them in the same order.
  void add(Hit hit);
  /// Completes the queries that are waiting. They are handled together, so that they can share tasks.
  void finish();

  /// Returns a score below which no other place lowers the quality of a hit with `score`.
  std::int32_t lowest_rival_of(std::int32_t score) const;

 private:
  /// A query's best hit, and the best score that any other place is known to have.
  struct Primary {
    Hit* hit;
    std::int64_t rival_score;
  };

  std::vector<Primary> find_primaries();
  void search_rest_of_target(std::span<Primary> primaries) const;
  void search_shifted_places(std::span<Primary> primaries) const;

  const JobContext& job_;
  const HitCriteria& criteria_;
  HitSink sink_;
  std::vector<Hit> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace yoke::align
