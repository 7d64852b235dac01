#include "jobs/further_hits.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "io/aligned_letters.hpp"

namespace yoke::align {
namespace {

/// The positions of one sequence that hits cover.
class Coverage {
 public:
  void add(Range range) {
    auto next = intervals_.upper_bound(range.begin);
    if (next != intervals_.begin() && std::prev(next)->second >= range.begin) --next;
    while (next != intervals_.end() && next->first <= range.end) {
      range = {std::min(range.begin, next->first), std::max(range.end, next->second)};
      next = intervals_.erase(next);
    }
    intervals_.emplace(range.begin, range.end);
  }

  /// Returns the parts of `range` that are not covered.
  std::vector<Range> gaps_in(Range range) const {
    std::vector<Range> gaps;
    auto next = intervals_.upper_bound(range.begin);
    if (next != intervals_.begin()) range.begin = std::max(range.begin, std::prev(next)->second);
    for (; next != intervals_.end() && next->first < range.end; ++next) {
      if (range.begin < next->first) gaps.push_back({range.begin, next->first});
      range.begin = next->second;
    }
    if (range.begin < range.end) gaps.push_back(range);
    return gaps;
  }

 private:
  std::map<std::uint32_t, std::uint32_t> intervals_;  // disjoint, from begin to end
};

Region region_of(const Alignment& found) {
  return {{found.query_begin, found.query_end}, {found.target_begin, found.target_end}};
}

/// A part of one sequence that was not covered when it was cut out, and its best alignment with all of the other.
struct Part {
  Side side;
  Range range;
  Alignment best;

  /// Orders the parts for a heap, with the best alignment last. Ties go as they do within one matrix.
  bool operator<(const Part& other) const {
    const auto rank = [](const Alignment& found) {
      return std::tuple(-std::int64_t{found.score}, found.strand == Strand::reverse, found.target_end, found.query_end,
                        found.target_begin, found.query_begin);
    };
    return rank(other.best) < rank(best);
  }
};

/// The search for the further hits of one pair. It alternates between asking for parts to be aligned and taking a hit.
class PairSearch {
 public:
  PairSearch(const JobContext& job, const HitCriteria& criteria, Hit best)
      : setup_(job.setup),
        criteria_(criteria),
        whole_(setup_.whole_region(best.query->letters.size(), best.target->letters.size())),
        min_score_(std::max(criteria.min_score(*best.query, best.target->letters.size()),
                            criteria.min_score_by_identity(*best.query))),
        hits_{std::move(best)} {
    const Hit& first = hits_.front();
    if (!is_worth_taking(first.alignment) || criteria.is_chance_by_rescoring(first)) return;
    accepted_ = criteria.accepts(first) ? 1 : 0;
    cover(first.alignment);
    // On a circle, what the first hit leaves is one part, which may cross the origin.
    const auto length = static_cast<std::uint32_t>(first.target->letters.size());
    const std::uint32_t start = setup_.options.circular ? first.alignment.target_begin : 0;
    request_gaps(Side::target, {start, start + length});
    if (setup_.options.mode == Mode::local) request_gaps(Side::query, whole_.query);
  }

  /// Appends the regions whose alignments the search needs before it can go on. There are none once it has ended.
  void append_requests(std::vector<PairRegion>& regions) const {
    for (const Part& part : requested_) {
      Region region = whole_;
      region[part.side] = part.range;
      regions.push_back({&hits_.front(), region, min_score_});
    }
  }

  /// Consumes the alignments of those regions from the front of `alignments`, and takes hits until it needs more.
  void advance(std::span<Alignment>& alignments) {
    for (Part& part : std::exchange(requested_, {})) {
      part.best = std::move(alignments.front());
      alignments = alignments.subspan(1);
      if (is_worth_taking(part.best)) parts_.push(std::move(part));
    }
    while (requested_.empty() && !parts_.empty() && accepted_ < setup_.options.hits) {
      const Part part = parts_.top();
      parts_.pop();
      // A better hit from another part may have covered some of this alignment since.
      const Range taken = region_of(part.best)[part.side];
      if (coverage(part.side).gaps_in(taken) == std::vector{taken} && !take(part.best)) continue;
      if (accepted_ < setup_.options.hits) request_gaps(part.side, part.range);
    }
  }

  std::vector<Hit>& hits() { return hits_; }

 private:
  Coverage& coverage(Side side) { return side == Side::query ? query_coverage_ : target_coverage_; }
  bool is_worth_taking(const Alignment& found) const { return spans_both(found) && found.score >= min_score_; }

  /// Returns false if chance explains the alignment, and so all worse ones of its part.
  bool take(const Alignment& found) {
    const Hit& first = hits_.front();
    Hit hit{first.query, first.target, first.query_index, first.target_index, found};
    if (criteria_.is_chance_by_rescoring(hit)) return false;
    cover(found);
    criteria_.set_significance(hit);
    if (!criteria_.accepts(hit)) return true;
    ++accepted_;
    hits_.push_back(std::move(hit));
    return true;
  }

  void cover(const Alignment& found) {
    const auto [query, target] = region_of(found);
    query_coverage_.add(query);
    target_coverage_.add(target);
    if (!setup_.options.circular) return;
    const auto length = static_cast<std::uint32_t>(hits_.front().target->letters.size());
    target_coverage_.add({target.begin + length, target.end + length});
    if (target.end > length) target_coverage_.add({0, target.end - length});
  }

  /// Requests the uncovered parts of `range`. A long part is cut into pieces that overlap by the span of any alignment,
  /// so that a hit makes only its own piece be aligned again, and the work stays linear.
  void request_gaps(Side side, Range range) {
    const Hit& first = hits_.front();
    const std::size_t overlap =
        setup_.max_span(side, (side == Side::query ? first.target : first.query)->letters.size());
    const std::size_t step = std::max<std::size_t>(8 * overlap, 1 << 13);
    for (Range gap : coverage(side).gaps_in(range)) {
      const auto residues = static_cast<std::int64_t>(setup_.encoding.residues(gap.size(), side));
      if (residues * setup_.highest_score < min_score_) continue;
      for (; gap.size() > 2 * step; gap.begin += step) {
        requested_.push_back({side, {gap.begin, static_cast<std::uint32_t>(gap.begin + step + overlap)}});
      }
      requested_.push_back({side, gap});
    }
  }

  const Setup& setup_;
  const HitCriteria& criteria_;
  Region whole_;
  std::int32_t min_score_;
  std::vector<Hit> hits_;
  std::size_t accepted_ = 0;
  Coverage query_coverage_;
  Coverage target_coverage_;
  std::vector<Part> requested_;
  std::priority_queue<Part> parts_;
};

}  // namespace

void FurtherHits::add(Hit best) {
  constexpr std::size_t bytes_per_search = 2048;
  waiting_bytes_ += bytes_per_search + best.query->letters.size();
  if (waiting_.empty() || waiting_.back().target != best.target) waiting_bytes_ += best.target->letters.size();
  waiting_.push_back(std::move(best));
  if (waiting_bytes_ >= 16 << 20) finish();
}

void FurtherHits::finish() {
  std::vector<PairSearch> searches;
  searches.reserve(waiting_.size());
  for (Hit& best : std::exchange(waiting_, {})) searches.emplace_back(job_, criteria_, std::move(best));
  waiting_bytes_ = 0;

  std::vector<PairSearch*> active(searches.size());
  std::ranges::transform(searches, active.begin(), [](PairSearch& search) { return &search; });
  while (!active.empty()) {
    std::vector<PairRegion> regions;
    std::vector<PairSearch*> going_on;
    for (PairSearch* search : active) {
      const std::size_t before = regions.size();
      search->append_requests(regions);
      if (regions.size() > before) going_on.push_back(search);
    }
    std::vector<Alignment> alignments = align_regions(job_, Traceback::yes, regions);
    std::span<Alignment> rest = alignments;
    for (PairSearch* search : going_on) search->advance(rest);
    active = std::move(going_on);
  }
  for (PairSearch& search : searches) {
    for (Hit& hit : search.hits()) sink_(std::move(hit));
  }
}

}  // namespace yoke::align
