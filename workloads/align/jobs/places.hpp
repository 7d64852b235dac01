#pragma once

// Where in a long target a query aligns well. A scan finds that out once, and the traceback, the further hits and the
// mapping quality then look nowhere else.

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "jobs/candidates.hpp"
#include "kernels/threshold.hpp"

namespace yoke::align {

/// A part of a target, and the best score that one strand of a query has within it.
struct Place {
  Frame strand = 1;
  Range range;
  std::int32_t score = kernels::no_score;
};

/// The places of one query in one target. Each optimal alignment of any parts of the two lies within a place, if it
/// scores at least `min_score()`.
class Places {
 public:
  /// It keeps the places that `needed` asks for, as a group.
  Places(std::size_t target, kernels::Threshold needed) : best_{target}, needed_(needed) {}

  const Candidate& best() const { return best_; }
  std::int32_t min_score() const { return needed_.min_score; }

  /// With very many places it keeps only the best, and raises `min_score()`.
  void add(Place place);
  /// Repeats each place one turn further round a circular target.
  void repeat_after(std::uint32_t length);
  /// Joins the places that overlap, so that all optimal paths to one end lie in the same place.
  void merge();

  /// Returns the parts of the merged places within `range` that may score `min_score`, in the order in which they win
  /// ties.
  std::vector<Place> within(std::span<const Frame> strands, Range range, std::int32_t min_score) const;

 private:
  void drop_unneeded();

  Candidate best_;
  kernels::Threshold needed_;
  std::vector<Place> places_;
};

/// The places of the pairs that are passing through a job's stages, by the indices of the query and the target.
class KnownPlaces {
 public:
  void add(std::size_t query, Places places);
  /// Returns null unless the pair has places that cover `min_score`.
  const Places* find(std::size_t query, std::size_t target, std::int32_t min_score) const;
  void forget_before(std::size_t query) { places_.erase(places_.begin(), places_.lower_bound({query, 0})); }

 private:
  std::map<std::pair<std::size_t, std::size_t>, Places> places_;
};

}  // namespace yoke::align
