#include "jobs/hit_pipeline.hpp"

#include <algorithm>
#include <utility>

namespace yoke::align {
namespace {

/// Returns the frames that `Setup::describe_frames` has recorded in `scored`.
Frames frames_of(const Alignment& scored) {
  const Frame strand = scored.query_is_reversed() ? -1 : 1;
  return {only(scored.query_frame == 0 ? strand : scored.query_frame),
          only(scored.target_frame == 0 ? Frame{1} : scored.target_frame)};
}

/// Returns the hits of the `top` targets with the best first hits, best first. A target's hits must be consecutive.
std::vector<Hit> of_best_targets(std::vector<Hit> hits, std::size_t top, bool ties) {
  std::vector<std::span<Hit>> by_target;
  for (auto first = hits.begin(); first != hits.end();) {
    const auto last =
        std::find_if(first, hits.end(), [&](const Hit& hit) { return hit.target_index != first->target_index; });
    by_target.emplace_back(std::exchange(first, last), last);
  }
  const auto score_of = [](std::span<Hit> of_target) { return of_target.front().alignment.score; };
  std::ranges::sort(by_target, {}, [&](std::span<Hit> of_target) {
    return std::pair(-std::int64_t{score_of(of_target)}, of_target.front().target_index);
  });

  std::size_t count = std::min(top, by_target.size());
  while (ties && count < by_target.size() && score_of(by_target[count]) == score_of(by_target[top - 1])) ++count;
  std::vector<Hit> best;
  for (const std::span<Hit> of_target : std::span(by_target).first(count))
    std::ranges::move(of_target, std::back_inserter(best));
  return best;
}

}  // namespace

HitPipeline::HitPipeline(const JobContext& job, std::optional<std::size_t> top, const HitSink& sink)
    : job_(job),
      options_(job.setup.options),
      top_(top),
      sink_(sink),
      criteria_(job),
      mapping_quality_(job, criteria_, [this](Hit&& hit) { select(std::move(hit)); }),
      further_hits_(job, criteria_, [this](Hit&& hit) { add_complete(std::move(hit)); }),
      tracer_(job, Traceback::yes, [this](Hit&& hit) { add_aligned(std::move(hit)); }),
      scorer_(job, Traceback::no, [this](Hit&& hit) { add_scored(std::move(hit)); }) {
  const bool expects_e_values =
      options_.significance && options_.mode == Mode::local && (top || options_.cutoffs.e_value);
  if (expects_e_values && !job.setup.statistics) job.setup.note(explain_missing_statistics(options_.scoring));
}

std::optional<std::size_t> HitPipeline::candidates_needed() const {
  if (!top_ || !criteria_.depends_only_on_score()) return std::nullopt;
  return options_.mapping ? std::max<std::size_t>(*top_, 2) : *top_;  // the best needs its rival
}

std::int32_t HitPipeline::lowest_score_needed(std::int32_t score) const {
  return options_.mapping ? mapping_quality_.lowest_rival_of(score) : score;
}

std::uint32_t HitPipeline::margin() const { return options_.hits > 1 ? UINT32_MAX : 0U - lowest_score_needed(0); }

Region HitPipeline::whole_region(const Hit& pair) const {
  return job_.setup.whole_region(pair.query->letters.size(), pair.target->letters.size());
}

void HitPipeline::add_pair(Hit&& pair) {
  const Region region = whole_region(pair);
  const std::int32_t min_score = lowest_score_needed(criteria_.min_score(*pair.query, pair.target->letters.size()));
  (criteria_.traces_every_hit() ? tracer_ : scorer_).add(std::move(pair), job_.frames, region, min_score);
}

void HitPipeline::add_scored(Hit&& scored) {
  const std::int32_t score = scored.alignment.score;
  const Frames frames =
      score != kernels::no_score && criteria_.needs_traceback(scored) ? frames_of(scored.alignment) : Frames{};
  const Region region = whole_region(scored);
  tracer_.add(std::move(scored), frames, region, score);
}

void HitPipeline::add_aligned(Hit&& hit) {
  criteria_.set_significance(hit);
  options_.hits > 1 ? further_hits_.add(std::move(hit)) : add_complete(std::move(hit));
}

void HitPipeline::add_complete(Hit&& hit) {
  options_.mapping ? mapping_quality_.add(std::move(hit)) : select(std::move(hit));
}

void HitPipeline::select(Hit&& hit) {
  job_.places.forget_before(hit.query_index);
  if (!options_.mapping && candidates_needed() == top_) {
    job_.checkpoint.complete_before(hit.query_index);
    if (criteria_.accepts(hit)) deliver(std::move(hit));
    return;
  }
  if (!query_ || query_->query_index != hit.query_index) {
    finish_query();
    job_.checkpoint.complete_before(hit.query_index);
    query_ = {hit.query, no_target_, hit.query_index};
  }
  if (criteria_.accepts(hit)) accepted_.push_back(std::move(hit));
}

void HitPipeline::finish_query() {
  if (query_ && accepted_.empty() && options_.mapping) deliver(std::move(*query_));
  query_.reset();
  std::vector<Hit> hits = std::exchange(accepted_, {});
  if (top_) hits = of_best_targets(std::move(hits), *top_, options_.ties);
  for (Hit& hit : hits) deliver(std::move(hit));
}

void HitPipeline::deliver(Hit&& hit) const {
  if (Alignment& found = hit.alignment; options_.score_only) {
    found.query_begin = found.query_end = found.target_begin = found.target_end = 0;
    found.cigar.clear();
  }
  job_.checkpoint.add_hit(hit);
  sink_(std::move(hit));
}

void HitPipeline::catch_up_before(std::size_t index) {
  if (job_.checkpoint.is_behind()) complete_before(index);
}

void HitPipeline::complete_before(std::size_t index) {
  scorer_.finish();
  tracer_.finish();
  further_hits_.finish();
  mapping_quality_.finish();
  finish_query();
  job_.checkpoint.complete_before(index);
  job_.checkpoint.write();
}

}  // namespace yoke::align
