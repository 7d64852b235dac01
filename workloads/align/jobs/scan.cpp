#include "jobs/scan.hpp"

#include <algorithm>
#include <utility>

#include "jobs/bound_filter.hpp"
#include "jobs/checked_source.hpp"
#include "jobs/place_needs.hpp"
#include "jobs/scan_tasks.hpp"
#include "jobs/seed_stage.hpp"
#include "kernels/lanes/lanes.hpp"
#include "kernels/pruning/guide.hpp"

namespace yoke::align {
namespace {

/// Scoring first is an extra pass. It pays where most pairs are likely to be spared their traceback.
bool scores_come_first(const JobContext& job, const HitPipeline& hits) {
  constexpr std::size_t few_targets = 4;
  return hits.is_search() || !hits.criteria().traces_every_hit() ||
         (hits.criteria().has_min_score() && job.database->size() > few_targets);
}

/// One run of `scan`. It reads the queries in blocks, and each block takes the cheapest of these ways that suits it:
///
/// - The `SeedStage` proves where similar queries lie.
/// - The `SegmentScan` scores short queries against long targets.
/// - The `BoundFilter` scores a piece of the database only where its upper bounds are high.
/// - Otherwise, a piece is scored whole.
class Scan {
 public:
  Scan(const JobContext& job, SequenceSource& queries, Pairing pairing, HitPipeline& hits)
      : job_(job),
        setup_(job.setup),
        targets_(*job.database),
        source_(queries, setup_.encoding, Side::query),
        pairing_(pairing),
        top_(hits.candidates_needed()),
        kept_(std::min(top_.value_or(targets_.size()), targets_.size())),
        hits_(hits),
        tasks_(job, pairing),
        window_(setup_, job.progress),
        filter_(job, hits.criteria(), top_, tasks_, window_),
        segments_(job, pairing, hits, tasks_, window_),
        seeds_(job, pairing, hits, segments_) {}

  void run() {
    while (const std::shared_ptr<QueryBlock> block = read_block())
      seeds_.submit(block, [this, block] { submit_block(block); });
    seeds_.drain();
    filter_.drain();
  }

 private:
  void submit_block(const std::shared_ptr<QueryBlock>& block) {
    const auto in_segments = std::make_shared<QueryBlock>();
    const auto in_whole_targets = std::make_shared<QueryBlock>();
    for (const std::shared_ptr<ScanQuery>& query : block->queries) {
      if (query->is_scanned) continue;
      // A long query is pruned best in a whole target.
      if (segments_.is_active() && (query->residues < kernels::Guide::min_length || query->proven_targets > 0)) {
        in_segments->add(query);
      } else if (scores_come_first(job_, hits_)) {
        in_whole_targets->add(query);
      } else {
        continue;
      }
      query->is_scanned = true;
    }
    if (!in_segments->queries.empty()) {
      suggest_best_target(*in_segments);
      segments_.submit(*in_segments);
      submit_pieces(in_segments, segments_.short_targets());
    }
    if (!in_whole_targets->queries.empty()) submit_pieces(in_whole_targets, targets_of(*in_whole_targets));
    const std::size_t bytes_per_query = sizeof(ScanQuery) + kept_ * sizeof(Candidate);
    filter_.end_block({.host_bytes = block->residues + block->queries.size() * bytes_per_query}, [this, block] {
      for (const std::shared_ptr<ScanQuery>& query : block->queries)
        query->is_scanned ? deliver(*query) : pass_on_unscored(*query);
      hits_.catch_up_before(block->queries.back()->index + 1);
    });
  }

  /// Notes once that reads which seeds have placed will spend a long time on the targets where they do not lie.
  void suggest_best_target(const QueryBlock& block) {
    constexpr double seconds_of_cells = 1e11;
    double cells = 0;
    for (const std::shared_ptr<ScanQuery>& query : block.queries) {
      if (query->proven_targets > 0)
        cells += tasks_.cells(query->residues, targets_.residues() - targets_.length(query->places[0].best().target));
    }
    if (cells < seconds_of_cells || std::exchange(has_suggested_, true)) return;
    setup_.note(
        "each query is aligned with every target, which is slow where it has no close match; --top 1 keeps only its "
        "best target, and is much faster");
  }

  void submit_pieces(const std::shared_ptr<QueryBlock>& block, Piece rest) {
    job_.progress.plan(tasks_.cells(block->residues, tasks_.residues_in(rest)));
    const ScanTasks::Take keep = [block](std::size_t query, std::span<const Candidate> candidates) {
      block->queries[query]->found.offer(candidates);
    };
    filter_.begin_block(block, rest);
    while (!rest.empty()) {
      const Piece piece = tasks_.next_piece(rest, block->residues / block->queries.size());
      if (!filter_.try_submit(piece)) tasks_.submit(window_, kernels::score_all, block, block->all(), piece, keep);
    }
    filter_.end_block({}, [block] {});
  }

  /// Returns the targets that any query of the block meets.
  Piece targets_of(QueryBlock& block) const {
    if (pairing_ != Pairing::later_records) return targets_.scan_order();
    for (const std::size_t target : targets_.scan_order()) {
      if (target > block.queries[0]->index) block.later_targets.push_back(target);
    }
    return block.later_targets;
  }

  bool is_full(const QueryBlock& block) const {
    constexpr std::size_t max_residues = 1 << 20;
    constexpr std::size_t max_queries = 1 << 13;
    constexpr std::size_t max_candidates = 1 << 21;
    const std::size_t kept_per_query = setup_.options.ties ? targets_.size() : kept_;
    return block.residues >= max_residues || block.queries.size() >= max_queries ||
           block.queries.size() * kept_per_query >= max_candidates;
  }

  /// Small blocks let output overlap with computing. Blocks are larger if each must read the whole database again,
  /// because it is not resident or is searched for seeds.
  bool is_large_enough(const QueryBlock& block) const {
    const std::size_t min_residues = setup_.task_scale * (targets_.resident() ? 1 << 10 : 1 << 14);
    const bool fills_lanes = block.queries.size() % setup_.lanes == 0 ||
                             tasks_.target_residues(targets_.max_length()) <= kernels::max_lane_query_length ||
                             block.queries.back()->residues >= kernels::short_query_length;
    return !seeds_.is_active() && fills_lanes && block.residues >= min_residues &&
           tasks_.cells(block.residues, tasks_.target_residues(targets_.residues())) >= 16 * tasks_.task_cells();
  }

  /// Reads the next block of queries, or returns null at the end.
  std::shared_ptr<QueryBlock> read_block() {
    auto block = std::make_shared<QueryBlock>();
    while (std::shared_ptr<const Sequence> query = source_.next()) {
      const std::size_t residues = setup_.encoding.residues(query->letters.size(), Side::query);
      const std::int32_t min_score = hits_.criteria().min_score(*query, 0);
      Candidates found(targets_.size(), top_, setup_.options.ties, hits_.lowest_score_needed(min_score));
      const std::size_t index = job_.checkpoint.add_query(*query, nullptr);
      block->add(
          std::make_shared<ScanQuery>(ScanQuery{index, std::move(query), residues, min_score, std::move(found)}));
      if (is_large_enough(*block) || is_full(*block)) break;
    }
    return block->queries.empty() ? nullptr : block;
  }

  void deliver(ScanQuery& query) {
    for (const Places& places : query.places) query.found.offer({&places.best(), 1});
    std::vector<Candidate> found = query.found.take();
    if (!top_) std::erase_if(found, [](const Candidate& candidate) { return candidate.score == kernels::no_score; });
    const std::int32_t best_score =
        found.empty() ? kernels::no_score : std::ranges::max(found, {}, &Candidate::score).score;
    if (best_score == kernels::no_score || best_score < query.min_score) {
      // A read that maps nowhere must still be reported.
      if (setup_.options.mapping)
        hits_.add_scored({query.sequence, targets_.at(0), query.index, 0, {kernels::no_score}});
      return;
    }
    const std::int32_t lowest = lowest_target_score(hits_, query, best_score);
    for (Places& places : query.places) {
      if (places.best().score >= lowest) remember(query, std::move(places));
    }
    for (const Candidate& candidate : found) {
      if (candidate.score < lowest) continue;
      Hit hit{query.sequence, targets_.at(candidate.target), query.index, candidate.target, {candidate.score}};
      setup_.describe_frames(hit.alignment, candidate.query_frame, candidate.target_frame);
      hits_.add_scored(std::move(hit));
    }
  }

  void remember(const ScanQuery& query, Places places) const {
    if (setup_.options.circular) {
      // The scan has covered every start within the first turn, unless an alignment could go all the way round.
      const std::size_t length = targets_.length(places.best().target);
      if (length <= setup_.max_span(Side::target, query.residues)) return;
      places.repeat_after(static_cast<std::uint32_t>(length));
    }
    job_.places.add(query.index, std::move(places));
  }

  void pass_on_unscored(const ScanQuery& query) {
    for (std::size_t target = 0; target < targets_.size(); ++target)
      hits_.add_pair({query.sequence, targets_.at(target), query.index, target});
  }

  const JobContext& job_;
  const Setup& setup_;
  const Targets& targets_;
  CheckedSource source_;
  Pairing pairing_;
  std::optional<std::size_t> top_;
  std::size_t kept_;
  HitPipeline& hits_;
  bool has_suggested_ = false;
  ScanTasks tasks_;
  TaskWindow window_;
  BoundFilter filter_;
  SegmentScan segments_;
  SeedStage seeds_;
};

}  // namespace

bool gains_by_scan(const JobContext& job, Pairing pairing, const HitPipeline& hits) {
  return scores_come_first(job, hits) || SegmentScan::suits(job, pairing);
}

void scan(const JobContext& job, SequenceSource& queries, Pairing pairing, HitPipeline& hits) {
  Scan(job, queries, pairing, hits).run();
}

}  // namespace yoke::align
