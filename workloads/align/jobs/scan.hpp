#pragma once

#include "jobs/hit_pipeline.hpp"
#include "jobs/query_block.hpp"

namespace yoke::align {

/// Whether a job gains by a scan. If not, it should give its pairs straight to `hits`.
bool gains_by_scan(const JobContext& job, Pairing pairing, const HitPipeline& hits);

/// Scores the queries against the job's database, one block of queries at a time, and gives `hits` the scored pairs
/// that may meet its cut-offs. If `hits` needs only some candidates, those come best first, and else in the targets'
/// order.
void scan(const JobContext& job, SequenceSource& queries, Pairing pairing, HitPipeline& hits);

}  // namespace yoke::align
