#pragma once

#include <optional>

#include "jobs/hit_pipeline.hpp"

namespace yoke::align {

/// Which targets a query meets. The last two are for queries that are the database's own records.
enum class Pairing : std::uint8_t { all, later_records, other_records };

constexpr bool are_paired(Pairing pairing, std::size_t query, std::size_t target) {
  return pairing == Pairing::all || (pairing == Pairing::later_records ? target > query : target != query);
}

/// Scores the queries against the job's database, one block of queries at a time, and gives `hits` the scored pairs
/// that may meet its cut-offs. With `top`, those are each query's best, best first. Without, they come in the targets'
/// order.
void scan(const JobContext& job, SequenceSource& queries, Pairing pairing, std::optional<std::size_t> top,
          HitPipeline& hits);

}  // namespace yoke::align
