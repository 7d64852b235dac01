#include "jobs/segment_scan.hpp"

#include <algorithm>
#include <utility>

#include "jobs/place_needs.hpp"
#include "kernels/arena.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t min_long_target_length = 1 << 14;

}  // namespace

SegmentScan::SegmentScan(const JobContext& job, Pairing pairing, const HitPipeline& hits, const ScanTasks& tasks,
                         TaskWindow& window)
    : job_(job), hits_(hits), tasks_(tasks), window_(window) {
  if (!suits(job, pairing)) return;
  for (const std::size_t target : job.database->scan_order())
    (job.database->length(target) >= min_long_target_length ? long_targets_ : short_targets_).push_back(target);
}

bool SegmentScan::suits(const JobContext& job, Pairing pairing) {
  const Options& options = job.setup.options;
  const Targets& targets = *job.database;
  if (pairing != Pairing::all || !targets.resident() || options.translate != Translate::none ||
      options.scoring.gap_extend == 0 || (options.mode != Mode::local && options.mode != Mode::infix) ||
      targets.max_length() < min_long_target_length)
    return false;
  std::size_t residues = 0;
  for (std::size_t target = 0; target < targets.size(); ++target) {
    if (targets.length(target) >= min_long_target_length) residues += targets.length(target);
  }
  return 2 * residues >= targets.residues();
}

bool SegmentScan::is_long(std::size_t target) const {
  return is_active() && job_.database->length(target) >= min_long_target_length;
}

void SegmentScan::submit(const QueryBlock& block) {
  const Setup& setup = job_.setup;
  const std::size_t rows = block.longest_query(block.all()).residues;
  const std::size_t overlap = setup.max_span(Side::target, rows);
  const std::size_t max_step = std::max<std::size_t>(48 * overlap, 4096);
  const bool in_lanes = tasks_.lanes_are_faster(rows, max_step);
  const auto for_one_task = static_cast<std::size_t>(tasks_.task_cells() / tasks_.cells(rows + 1, max_step)) + 1;
  const std::size_t per_piece = in_lanes ? setup.lanes : for_one_task;

  std::vector<Segment> segments;
  for (const std::size_t target : long_targets_) {
    const std::size_t length = setup.whole_region(rows, job_.database->length(target)).target.end;
    // A large target gets whole pieces of its own. Many queries may be proven in it, and not in its neighbours.
    std::size_t count = kernels::divide_up(length, max_step);
    if (2 * count > per_piece) {
      count = kernels::round_up(count, per_piece);
      submit_segments(block, std::exchange(segments, {}));
    }
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t end = std::min(length, length * (index + 1) / count + overlap);
      segments.push_back(
          {target, {static_cast<std::uint32_t>(length * index / count), static_cast<std::uint32_t>(end)}});
      if (segments.size() == per_piece) submit_segments(block, std::exchange(segments, {}));
    }
  }
  submit_segments(block, std::move(segments));
}

void SegmentScan::submit_segments(const QueryBlock& block, std::vector<Segment> segments) {
  const auto unproven = std::make_shared<QueryBlock>();
  for (const std::shared_ptr<ScanQuery>& query : block.queries) {
    if (!std::ranges::all_of(segments, [&](const Segment& segment) { return query->is_proven_in(segment.target); }))
      unproven->add(query);
  }
  if (unproven->queries.empty()) return;

  ScanTasks::Columns columns{.arguments = {job_.setup.encoding, job_.database},
                             .count = segments.size(),
                             .first_target = segments[0].target,
                             .margin = hits_.margin()};
  for (const auto& [target, range] : segments) {
    columns.arguments.add(columns.arguments.locate(target, nullptr, range, 1));
    columns.residues += range.size();
    columns.longest = std::max<std::size_t>(columns.longest, range.size());
  }
  job_.progress.plan(tasks_.cells(unproven->residues, columns.residues));
  const auto take = [this, unproven, shared = std::make_shared<std::vector<Segment>>(std::move(segments))](
                        std::size_t index, std::span<const std::int32_t> scores) {
    ScanQuery& query = *unproven->queries[index];
    for (std::size_t column = 0; column < shared->size(); ++column) {
      const auto& [target, range] = (*shared)[column];
      if (query.is_proven_in(target)) continue;
      for (std::size_t row = 0; row < job_.frames.query.size(); ++row)
        add_place(query, target, {job_.frames.query[row], range, scores[row * shared->size() + column]});
    }
  };
  tasks_.submit(window_, kernels::score_all, unproven, unproven->all(), columns, take);
}

/// The segments of one target come one after another.
void SegmentScan::add_place(ScanQuery& query, std::size_t target, Place place) const {
  std::vector<Places>& places = query.places;
  if (places.size() == query.proven_targets || places.back().best().target != target) {
    if (places.size() > query.proven_targets &&
        places.back().best().score < lowest_target_score(hits_, query, query.best_score))
      places.pop_back();
    places.emplace_back(target, scores_needed(hits_, query));
  }
  places.back().add(place);
  query.best_score = std::max(query.best_score, place.score);
}

}  // namespace yoke::align
