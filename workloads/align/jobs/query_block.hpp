#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "jobs/candidates.hpp"
#include "jobs/places.hpp"
#include "yoke/align/sequence.hpp"
#include "yoke/team.hpp"

namespace yoke::align {

/// Which targets a query meets. The last two are for queries that are the database's own records.
enum class Pairing : std::uint8_t { all, later_records, other_records };

constexpr bool are_paired(Pairing pairing, std::size_t query, std::size_t target) {
  return pairing == Pairing::all || (pairing == Pairing::later_records ? target > query : target != query);
}

/// A query of a scan, and what has been found for it.
struct ScanQuery {
  /// Whether seeds have already given this target's places.
  bool is_proven_in(std::size_t target) const {
    return std::ranges::binary_search(std::span(places).first(proven_targets), target, {},
                                      [](const Places& in) { return in.best().target; });
  }

  std::size_t index = 0;
  std::shared_ptr<const Sequence> sequence;
  std::size_t residues = 0;                    ///< Of one frame.
  std::int32_t min_score = kernels::no_score;  ///< Of a hit.
  Candidates found;

  /// The places in those targets that seeds or segments have covered. They are not among the candidates yet.
  std::vector<Places> places;
  std::size_t proven_targets = 0;  ///< So many of `places` come from seeds. They are in the order of the targets.
  std::int32_t best_score = kernels::no_score;  ///< Of any place.
  bool is_scanned = false;  ///< Whether every target that matters has been covered, or will be by tasks under way.
};

/// Queries that share one pass over the database.
struct QueryBlock {
  void add(std::shared_ptr<ScanQuery> query) {
    residues += query->residues;
    queries.push_back(std::move(query));
  }
  IndexRange all() const { return {0, queries.size()}; }
  const ScanQuery& longest_query(IndexRange range) const {
    return **std::ranges::max_element(std::span(queries).subspan(range.begin, range.end - range.begin), {},
                                      [](const auto& query) { return query->sequence->letters.size(); });
  }

  std::vector<std::shared_ptr<ScanQuery>> queries;
  std::size_t residues = 0;  ///< Of one frame of each query.
  /// The targets in their scan order, if the block meets only some of them.
  std::vector<std::size_t> later_targets;
};

}  // namespace yoke::align
