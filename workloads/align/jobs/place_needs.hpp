#pragma once

#include <algorithm>

#include "jobs/hit_pipeline.hpp"
#include "jobs/query_block.hpp"

namespace yoke::align {

/// Returns a score that a target needs to matter to the query, given that the query reaches `best_score`.
inline std::int32_t lowest_target_score(const HitPipeline& hits, const ScanQuery& query, std::int32_t best_score) {
  const std::int32_t rival = hits.lowest_score_needed(std::max(best_score, query.min_score));
  return hits.keeps_only_best() ? rival : std::min(rival, query.min_score);
}

/// Returns which scores within one target matter to the query.
inline kernels::Threshold scores_needed(const HitPipeline& hits, const ScanQuery& query) {
  return {.min_score = hits.lowest_score_needed(query.min_score), .margin = hits.margin()};
}

}  // namespace yoke::align
