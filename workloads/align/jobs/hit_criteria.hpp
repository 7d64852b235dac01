#pragma once

#include <cstdint>
#include <optional>

#include "jobs/pair_stream.hpp"
#include "scoring/composition.hpp"

namespace yoke::align {

/// Works out the significance of one job's hits, and tests them against the cut-offs.
class HitCriteria {
 public:
  explicit HitCriteria(const JobContext& job);

  /// Whether the output or the cut-offs need every hit's alignment, and not only its score.
  bool traces_every_hit() const { return traces_every_hit_; }
  /// Whether that is so for this hit, which has only its score yet.
  bool needs_traceback(const Hit& scored) const;
  /// Whether a hit passes whenever one of the same query with a lower score does.
  bool depends_only_on_score() const;

  bool has_min_score() const { return cutoffs_.min_score || (cutoffs_.e_value && !rescores_); }
  /// Returns a score below which no hit of the query passes. `target_length` matters only in a job without a database.
  std::int32_t min_score(const Sequence& query, std::size_t target_length) const;
  /// Returns a score that any alignment of known letters has if it meets the cut-offs for identity and coverage.
  std::int32_t min_score_by_identity(const Sequence& query) const;

  void set_significance(Hit& hit) const;
  /// The hit must have been through `set_significance`.
  bool accepts(const Hit& hit) const;
  /// Whether the hit misses the cut-off for E-values, in a job where `min_score` cannot tell that.
  bool is_chance_by_rescoring(const Hit& hit) const;

  /// Returns the log-odds, in nats, that one unit of score stands for.
  double lambda() const { return lambda_; }

 private:
  void find_extreme_scores();
  double log_search_space(std::size_t query_length, std::size_t target_length) const;
  double e_value(const Hit& hit) const;
  double e_value_of(double score, const Hit& hit) const;
  std::int64_t best_stretch(const Hit& hit) const;

  const Setup& setup_;
  const Targets* database_;
  const Cutoffs& cutoffs_;
  /// The statistics of the job's scoring, or of `default_scoring_` if it `rescores_`. They are absent if nothing needs
  /// them.
  std::optional<KarlinAltschul> statistics_;
  std::optional<UngappedStatistics> composition_;  // only for proteins
  std::optional<Scoring> default_scoring_;
  bool rescores_ = false;
  bool gives_significance_ = false;
  bool traces_every_hit_ = false;
  double lambda_ = 0;
  int lowest_score_ = 0;
  int lowest_match_ = max_scoring_value;

  /// Many hits in a row have the same lengths.
  struct LastSearchSpace {
    std::size_t query_length = SIZE_MAX;
    std::size_t target_length = 0;
    double log_size = 0;
  };
  mutable LastSearchSpace last_space_;
};

/// Says why local alignments under `scoring` have no E-values, and suggests the likely remedy.
std::string explain_missing_statistics(const Scoring& scoring);

}  // namespace yoke::align
