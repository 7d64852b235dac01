#include "jobs/mapping_quality.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "io/aligned_letters.hpp"

namespace yoke::align {
namespace {

constexpr double max_mapping_quality = 60;

/// Whether two alignments place the same part of the query: they share at least half of the shorter range.
bool compete(const Alignment& a, const Alignment& b) {
  const std::int64_t shared = std::int64_t{std::min(a.query_end, b.query_end)} - std::max(a.query_begin, b.query_begin);
  return spans_both(b) && 2 * shared >= std::min(a.query_end - a.query_begin, b.query_end - b.query_begin);
}

}  // namespace

void MappingQuality::add(Hit hit) {
  const bool starts_query = waiting_.empty() || waiting_.back().query_index != hit.query_index;
  if (starts_query && waiting_bytes_ >= 16 << 20) finish();
  constexpr std::size_t bytes_per_hit = 1024;
  waiting_bytes_ += bytes_per_hit + (starts_query ? 2 * hit.query->letters.size() : 0);
  hit.mapping_quality = 0;
  waiting_.push_back(std::move(hit));
}

std::int32_t MappingQuality::lowest_rival_of(std::int32_t score) const {
  const double lead = (max_mapping_quality - 1) * std::numbers::ln10 / (10 * criteria_.lambda());
  return static_cast<std::int32_t>(std::max<double>(score - std::ceil(lead), kernels::no_score));
}

void MappingQuality::finish() {
  std::vector<Primary> primaries = find_primaries();
  const Mode mode = job_.setup.options.mode;
  if (mode == Mode::local || mode == Mode::infix) {
    search_rest_of_target(primaries);
    search_shifted_places(primaries);
  }
  for (const auto& [hit, rival_score] : primaries) {
    const auto lead = static_cast<double>(std::max<std::int64_t>(hit->alignment.score - rival_score, 0));
    const double phred = 10 * criteria_.lambda() * lead / std::numbers::ln10;
    hit->mapping_quality = static_cast<std::uint8_t>(std::min(std::ceil(phred), max_mapping_quality));
  }
  waiting_bytes_ = 0;
  for (Hit& hit : std::exchange(waiting_, {})) sink_(std::move(hit));
}

std::vector<MappingQuality::Primary> MappingQuality::find_primaries() {
  std::vector<Primary> primaries;
  for (auto first = waiting_.begin(); first != waiting_.end();) {
    const auto last =
        std::find_if(first, waiting_.end(), [&](const Hit& hit) { return hit.query_index != first->query_index; });
    const std::span hits(std::exchange(first, last), last);
    Hit& best = *std::ranges::max_element(hits, {}, [](const Hit& hit) { return hit.alignment.score; });
    if (!spans_both(best.alignment) || !criteria_.accepts(best)) continue;
    Primary& primary = primaries.emplace_back(Primary{&best, INT32_MIN});
    for (const Hit& other : hits) {
      if (&other == &best || !compete(best.alignment, other.alignment)) continue;
      primary.rival_score = std::max<std::int64_t>(primary.rival_score, other.alignment.score);
    }
  }
  return primaries;
}

/// Scores the query against each side of the hit's middle. That finds every place that shares at most half of the hit.
void MappingQuality::search_rest_of_target(std::span<Primary> primaries) const {
  std::vector<PairRegion> regions;
  for (const Primary& primary : primaries) {
    const Alignment& found = primary.hit->alignment;
    const Range query{found.query_begin, found.query_end};
    const auto length = static_cast<std::uint32_t>(primary.hit->target->letters.size());
    const std::uint32_t middle = found.target_begin + (found.target_end - found.target_begin) / 2;
    const bool circular = job_.setup.options.circular;
    const std::int32_t min_score = lowest_rival_of(found.score);
    regions.push_back({primary.hit,
                       {query, circular ? Range{middle % length, middle % length + length} : Range{0, middle}},
                       min_score});
    regions.push_back({primary.hit, {query, circular ? Range{} : Range{middle, length}}, min_score});
  }
  const std::vector<Alignment> rivals = align_regions(job_, Traceback::no, regions);
  for (std::size_t index = 0; index < rivals.size(); ++index) {
    Primary& primary = primaries[index / 2];
    primary.rival_score = std::max<std::int64_t>(primary.rival_score, rivals[index].score);
  }
}

/// Looks for a tie that starts and ends a little later than the hit, as in a tandem repeat. No tie ends earlier on the
/// same strand, since the earliest is the one that was reported.
void MappingQuality::search_shifted_places(std::span<Primary> primaries) const {
  std::vector<PairRegion> regions;
  for (const Primary& primary : primaries) {
    const Alignment& found = primary.hit->alignment;
    const std::size_t limit = primary.hit->target->letters.size() * (job_.setup.options.circular ? 2 : 1);
    const std::size_t end = std::min<std::size_t>(limit, std::size_t{2} * found.target_end - found.target_begin);
    regions.push_back(
        {primary.hit,
         {{found.query_begin, found.query_end}, {found.target_begin + 1, static_cast<std::uint32_t>(end)}},
         found.score});
  }
  const std::vector<Alignment> rivals = align_regions(job_, Traceback::yes, regions);
  for (std::size_t index = 0; index < rivals.size(); ++index) {
    Primary& primary = primaries[index];
    if (rivals[index].target_end == primary.hit->alignment.target_end ||
        rivals[index].score < primary.hit->alignment.score)
      continue;
    primary.rival_score = rivals[index].score;
  }
}

}  // namespace yoke::align
