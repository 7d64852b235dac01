#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "jobs/frames.hpp"

namespace yoke::align {

/// The score of one target against a query, in their best frames.
struct Candidate {
  std::size_t target = 0;
  std::int32_t score = INT32_MIN;
  Frame query_frame = 1;
  Frame target_frame = 1;

  /// Orders higher scores first, and equal scores by the index of the target.
  bool operator<(const Candidate& other) const {
    return score != other.score ? score > other.score : target < other.target;
  }
};

/// The candidates that a scan keeps for one query. They do not depend on the order in which they are offered.
class Candidates {
 public:
  /// With `top`, keeps so many of the best, and with `ties` also those that tie with the last of them. Without, keeps
  /// all. No candidate below `min_score` can become a hit.
  Candidates(std::size_t targets, std::optional<std::size_t> top, bool ties, std::int32_t min_score);

  void offer(std::span<const Candidate> candidates);

  /// Returns a score that any further candidate needs to become a hit. It never falls.
  std::int32_t cut() const;

  /// Moves the candidates out. With `top`, the best comes first. Without, each target has its place, and the score
  /// there is `INT32_MIN` if none was offered.
  std::vector<Candidate> take();

 private:
  void keep_if_among_best(Candidate candidate);

  std::optional<std::size_t> top_;
  bool ties_;
  std::int32_t min_score_;
  std::vector<Candidate> kept_;  // with `top_`, a heap with the worst in front
  std::vector<Candidate> tied_;  // further candidates with the score of the worst that is kept
};

}  // namespace yoke::align
