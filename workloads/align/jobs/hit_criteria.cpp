#include "jobs/hit_criteria.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/aligned_letters.hpp"
#include "scoring/letters.hpp"

namespace yoke::align {
namespace {

/// A hit with a higher E-value is not corrected for composition, which could only raise it further.
constexpr double max_corrected_e_value = 10;

std::int32_t clamped_score(double score) {
  return static_cast<std::int32_t>(std::clamp<double>(score, INT32_MIN, INT32_MAX));
}

/// Percentages and decimal scores are rounded, and a hit that meets its cut-off exactly must pass.
constexpr double rounding = 1e-9;

/// Whether the target has unknown bases opposite most of the query's known ones. Identity leaves those columns out, so
/// a single match beside a run of N would otherwise be a perfect hit.
bool lies_mostly_in_unknown_bases(const Hit& hit) {
  if (!has_ambiguous_bases(hit)) return false;
  const AlignedRows rows = rows_of_cigar(hit);
  std::int64_t surplus = 0;
  for (std::size_t column = 0; column < rows.query.size(); ++column) {
    if (!is_unknown_base(rows.query[column])) surplus += is_unknown_base(rows.target[column]) ? 1 : -1;
  }
  return surplus > 0;
}

}  // namespace

HitCriteria::HitCriteria(const JobContext& job)
    : setup_(job.setup), database_(job.database), cutoffs_(job.setup.options.cutoffs) {
  const Options& options = setup_.options;
  const Substitution& substitution = options.scoring.substitution;
  find_extreme_scores();

  // An infix score is at most the local one, so the statistics of local alignments err on the safe side for it.
  const std::optional<KarlinAltschul>& own = setup_.statistics;
  gives_significance_ = own && options.significance && options.mode == Mode::local;
  rescores_ = cutoffs_.e_value && !(own && (options.mode == Mode::local || options.mode == Mode::infix));
  if (rescores_) {
    statistics_ = published_statistics(default_scoring_.emplace(default_scoring(substitution.alphabet())));
  } else if (gives_significance_ || cutoffs_.e_value) {
    statistics_ = own;
  }
  if (statistics_ && substitution.alphabet() == Alphabet::protein)
    composition_.emplace(rescores_ ? default_scoring_->substitution : substitution);
  traces_every_hit_ = !options.score_only || cutoffs_.min_identity || cutoffs_.min_coverage || options.hits > 1 ||
                      options.mapping || rescores_;
  // Under the usual scorings, the range of the scores is worth about 3 nats.
  lambda_ = own ? own->lambda : 3.0 / std::max(1, setup_.highest_score - lowest_score_);
}

void HitCriteria::find_extreme_scores() {
  const Substitution& substitution = setup_.options.scoring.substitution;
  const bool has_bases = substitution.alphabet() == Alphabet::nucleotide;
  for (const char query : all_letters) {
    for (const char target : all_letters) {
      if (!substitution.accepts(query) || !substitution.accepts(target)) continue;
      const int score = substitution.score(query, target);
      lowest_score_ = std::min(lowest_score_, score);
      const bool is_known =
          has_bases ? !is_unknown_base(query) && !is_unknown_base(target) : is_one_of(query, amino_acids);
      if (is_known && substitution.identical(query, target)) lowest_match_ = std::min(lowest_match_, score);
    }
  }
}

bool HitCriteria::needs_traceback(const Hit& scored) const {
  return traces_every_hit_ || (composition_ && e_value_of(scored.alignment.score, scored) <= max_corrected_e_value);
}

bool HitCriteria::depends_only_on_score() const {
  return !cutoffs_.min_identity && !cutoffs_.min_coverage && !(cutoffs_.e_value && (composition_ || rescores_));
}

std::int32_t HitCriteria::min_score(const Sequence& query, std::size_t target_length) const {
  double score = INT32_MIN;
  if (cutoffs_.min_score)
    score = std::ceil(*cutoffs_.min_score * setup_.options.scoring.substitution.scale() - rounding);
  if (cutoffs_.e_value && !rescores_) {
    const double log_e_value = std::log(std::max(*cutoffs_.e_value, std::numeric_limits<double>::min()));
    score = std::max(
        score, std::floor((log_search_space(query.letters.size(), target_length) - log_e_value) / statistics_->lambda));
  }
  return clamped_score(score);
}

std::int32_t HitCriteria::min_score_by_identity(const Sequence& query) const {
  const double identity = cutoffs_.min_identity.value_or(0) / 100;
  if (identity == 0 || setup_.options.translate != Translate::none) return INT32_MIN;
  const Scoring& scoring = setup_.options.scoring;
  const double coverage = setup_.options.mode == Mode::infix ? 1 : cutoffs_.min_coverage.value_or(0) / 100;
  const bool has_bases = scoring.substitution.alphabet() == Alphabet::nucleotide;
  const auto length = static_cast<double>(query.letters.size());
  const auto unknown = static_cast<double>(std::ranges::count_if(query.letters, [&](char letter) {
    return has_bases ? is_unknown_base(letter) : !is_one_of(upper_case(letter), amino_acids);
  }));

  const double worst_column = std::max(scoring.gap_open, -lowest_score_);
  const double per_column = identity * lowest_match_ - (1 - identity) * worst_column;
  const double columns = per_column >= 0 ? std::max(0.0, coverage * length - unknown) : length / identity;
  return clamped_score(std::floor(per_column * columns - unknown * worst_column));
}

void HitCriteria::set_significance(Hit& hit) const {
  if (gives_significance_) hit.significance = {statistics_->bit_score(hit.alignment.score), e_value(hit)};
}

bool HitCriteria::accepts(const Hit& hit) const {
  if (!cutoffs_.any()) return true;
  if (cutoffs_.min_score && hit.alignment.real_score() < *cutoffs_.min_score - rounding) return false;
  if (cutoffs_.e_value && (hit.significance ? hit.significance->e_value : e_value(hit)) > *cutoffs_.e_value)
    return false;
  if (!cutoffs_.min_identity && !cutoffs_.min_coverage) return true;
  const Scoring& scoring = setup_.options.scoring;
  if (scoring.substitution.alphabet() == Alphabet::nucleotide && lies_mostly_in_unknown_bases(hit)) return false;
  const HitSummary summary = summarize(hit, scoring);
  return summary.identity >= cutoffs_.min_identity.value_or(0) - rounding &&
         summary.query_coverage >= cutoffs_.min_coverage.value_or(0) - rounding;
}

bool HitCriteria::is_chance_by_rescoring(const Hit& hit) const {
  return rescores_ && e_value_of(static_cast<double>(best_stretch(hit)), hit) > *cutoffs_.e_value;
}

/// Returns the logarithm of K times the search space.
double HitCriteria::log_search_space(std::size_t query_length, std::size_t target_length) const {
  const std::size_t letters = database_ ? database_->residues() : target_length;
  if (last_space_.query_length != query_length || last_space_.target_length != letters) {
    const double space =
        statistics_->search_space(setup_.encoding.residues(query_length, Side::query),
                                  setup_.encoding.residues(letters, Side::target), database_ ? database_->size() : 1);
    last_space_ = {query_length, letters, std::log(statistics_->k * space)};
  }
  return last_space_.log_size;
}

double HitCriteria::e_value_of(double score, const Hit& hit) const {
  const double expected =
      std::exp(log_search_space(hit.query->letters.size(), hit.target->letters.size()) - statistics_->lambda * score);
  // Many parsers refuse a subnormal number.
  return expected < std::numeric_limits<double>::min() ? 0 : expected;
}

double HitCriteria::e_value(const Hit& hit) const {
  const auto score = static_cast<double>(rescores_ ? best_stretch(hit) : hit.alignment.score);
  const double uncorrected = e_value_of(score, hit);
  if (!composition_ || uncorrected > max_corrected_e_value || score <= 0) return uncorrected;
  const AlignedRows rows = rows_of_cigar(hit);
  return e_value_of(score * composition_->lambda_factor(rows.query, rows.target), hit);
}

/// Returns the highest score under the default scoring of any run of the hit's columns.
std::int64_t HitCriteria::best_stretch(const Hit& hit) const {
  const Scoring& scoring = *default_scoring_;
  const AlignedRows rows = rows_of_cigar(hit);
  std::int64_t best = 0;
  std::int64_t running = 0;
  for (std::size_t column = 0; const auto& [edit, length] : hit.alignment.cigar) {
    const bool is_gap = edit == Edit::insertion || edit == Edit::deletion;
    for (std::uint32_t step = 0; step < length; ++step, ++column) {
      const char query = rows.query[column];
      const char target = rows.target[column];
      if (is_gap) running -= step == 0 ? scoring.gap_open : scoring.gap_extend;
      if (scoring.substitution.accepts(query) && scoring.substitution.accepts(target))
        running += scoring.substitution.score(query, target);
      running = std::max<std::int64_t>(running, 0);
      best = std::max(best, running);
    }
  }
  return best;
}

std::string explain_missing_statistics(const Scoring& scoring) {
  const double scale = scoring.substitution.scale();
  const double open = scoring.gap_open / scale;
  const double extend = scoring.gap_extend / scale;
  std::string text = fmt::format("there are no E-values, since BLAST has no statistics for {} with gap costs {}/{}",
                                 scoring.substitution.name(), open, extend);
  if (published_statistics({scoring.substitution, scoring.gap_open + scoring.gap_extend, scoring.gap_extend})) {
    text += fmt::format("; what {} calls {}/{} is {}/{} here",
                        scoring.substitution.alphabet() == Alphabet::protein ? "blastp" : "blastn", open, extend,
                        open + extend, extend);
  }
  return text;
}

}  // namespace yoke::align
