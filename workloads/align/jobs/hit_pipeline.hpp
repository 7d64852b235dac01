#pragma once

#include <optional>
#include <vector>

#include "jobs/further_hits.hpp"
#include "jobs/hit_criteria.hpp"
#include "jobs/mapping_quality.hpp"

namespace yoke::align {

/// Takes a job's pairs through the stages that its options ask for, and gives the resulting hits to the user's sink.
///
/// The stages are scoring, traceback, significance, further hits, mapping quality, the cut-offs, and the choice of each
/// query's best targets. Every stage keeps the order of the queries.
class HitPipeline {
 public:
  /// With `top`, each query keeps only so many targets.
  HitPipeline(const JobContext& job, std::optional<std::size_t> top, const HitSink& sink);

  const HitCriteria& criteria() const { return criteria_; }
  bool is_search() const { return top_.has_value(); }
  /// Returns how many of each query's best-scoring targets the pipeline must get, or nothing if it must get all.
  std::optional<std::size_t> candidates_needed() const;
  /// Whether a query's only hits are with its best-scoring target, or with those that tie with it.
  bool keeps_only_best() const { return top_ == 1 && criteria_.depends_only_on_score(); }
  /// Returns the lowest score of a query that can affect its hit with `score`.
  std::int32_t lowest_score_needed(std::int32_t score) const;
  /// Returns how far below a pair's best score its other alignments still matter.
  std::uint32_t margin() const;

  void add_pair(Hit&& pair);
  /// Takes a pair whose score and best frames are known.
  void add_scored(Hit&& scored);
  /// Says that all pairs of the queries before `index` have been added, and no others. If the checkpoint is behind,
  /// this waits for their hits.
  void catch_up_before(std::size_t index);
  void finish() { complete_before(job_.checkpoint.queries()); }

 private:
  void complete_before(std::size_t index);
  Region whole_region(const Hit& pair) const;
  void add_aligned(Hit&& hit);
  void add_complete(Hit&& hit);
  void select(Hit&& hit);
  void finish_query();
  void deliver(Hit&& hit) const;

  const JobContext& job_;
  const Options& options_;
  std::optional<std::size_t> top_;
  const HitSink& sink_;
  HitCriteria criteria_;
  /// The current query as a hit with an empty alignment, and its accepted hits. Only some jobs need to hold them.
  std::optional<Hit> query_;
  std::vector<Hit> accepted_;
  std::shared_ptr<const Sequence> no_target_ = std::make_shared<Sequence>();
  MappingQuality mapping_quality_;
  FurtherHits further_hits_;
  PairStream tracer_;
  PairStream scorer_;
};

}  // namespace yoke::align
