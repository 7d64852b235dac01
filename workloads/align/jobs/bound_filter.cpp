#include "jobs/bound_filter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/lanes/lanes.hpp"
#include "kernels/upper_bound/upper_bound.hpp"

namespace yoke::align {
namespace {

/// The time for a bound, as a fraction of that for an exact score. A GPU gains less than a CPU.
double bound_cost(const Setup& setup) { return setup.task_scale > 1 ? 0.7 : 0.45; }
/// The fraction of a job's work that may be lost by trying bounds.
constexpr double trial_allowance = 0.02;
/// The most bounds that a block holds before it rescores them.
constexpr std::size_t max_pending_bounds = 1 << 19;

/// Whether chance alignments have few gaps. The bound makes each gap cheaper, so it is far too high if they have many.
bool gaps_are_rare(const Scoring& scoring, double lambda) {
  // The odds of a gap of any length, against those of no gap, are a geometric series.
  constexpr double max_odds = 0.35;
  return std::exp(-lambda * scoring.gap_open) < max_odds * (1 - std::exp(-lambda * scoring.gap_extend));
}

bool bounds_suit(const Setup& setup, const HitCriteria& criteria) {
  kernels::Model model = setup.encoding.model(all_ambiguities.back());
  model.mode = static_cast<std::int32_t>(setup.options.mode);
  return kernels::can_bound(kernels::Rules(model)) && gaps_are_rare(setup.options.scoring, criteria.lambda());
}

}  // namespace

BoundFilter::BoundFilter(const JobContext& job, const HitCriteria& criteria, std::optional<std::size_t> top,
                         const ScanTasks& tasks, TaskWindow& window)
    : job_(job),
      top_(top),
      tasks_(tasks),
      suits_job_((top || criteria.has_min_score()) && bounds_suit(job.setup, criteria)),
      bounds_(window),
      first_round_(job.setup, job.progress),
      second_round_(job.setup, job.progress) {}

void BoundFilter::begin_block(std::shared_ptr<QueryBlock> block, Piece targets) {
  // Rescoring a few targets leaves most lanes idle, so it pays only if there were many to choose from.
  constexpr std::size_t min_targets_per_hit = 16;
  constexpr std::size_t min_targets = 256;
  if (!suits_job_ || targets.size() < min_targets || targets.size() / min_targets_per_hit < top_.value_or(0)) return;
  // With few query residues a GPU waits for the host, to which bounds would only add work.
  constexpr std::size_t min_gpu_residues = 1024;
  if (job_.setup.task_scale > 1 && block->residues < min_gpu_residues) return;
  const std::size_t longest = block->longest_query(block->all()).residues;
  if (longest > kernels::max_lane_query_length) return;
  if (kernels::lane_scratch_bytes(longest, 0) > job_.setup.memory_bytes / 4) return;

  savings_ += trial_allowance * tasks_.cells(block->residues, tasks_.residues_in(targets));
  current_ = std::make_shared<Pending>();
  current_->by_query.resize(block->queries.size());
  current_->block = std::move(block);
}

bool BoundFilter::try_submit(Piece piece) {
  if (!current_) return false;
  if (savings_ < 0) {
    on_trial_ = true;
    return false;
  }
  const std::size_t lanes = std::max<std::size_t>(job_.setup.lanes / job_.frames.target.size(), 1);
  if (3 * tasks_.residues_in(piece) < 2 * lanes * tasks_.length_of(piece[0])) return false;  // many lanes would idle

  tasks_.submit(bounds_, kernels::bound_all, current_->block, current_->block->all(), piece,
                [this, pending = current_](std::size_t query, std::span<const Candidate> bounds) {
                  take_bounds(*pending, query, bounds);
                });
  if (std::exchange(on_trial_, false)) bounds_.drain();
  return true;
}

void BoundFilter::end_block(TaskWindow::Size size, std::function<void()> step) {
  if (!suits_job_) return bounds_.then(size, std::move(step));
  const std::shared_ptr<Pending> pending = current_ ? std::exchange(current_, nullptr) : std::make_shared<Pending>();
  bounds_.then(size, [this, pending, size, step = std::move(step)] {
    rescore_best(*pending);
    first_round_.then({.host_bytes = size.host_bytes + pending->count * sizeof(Candidate)},
                      [this, pending, size, step] {
                        rescore_rest(*pending);
                        second_round_.then(size, step);
                      });
  });
}

void BoundFilter::drain() {
  for (TaskWindow* window : {&bounds_, &first_round_, &second_round_}) window->drain();
}

void BoundFilter::take_bounds(Pending& pending, std::size_t query, std::span<const Candidate> bounds) {
  const std::int32_t cut = pending.block->queries[query]->found.cut();
  std::size_t bounded = 0;
  std::size_t lost = 0;
  for (const Candidate& bound : bounds) {
    bounded += tasks_.length_of(bound.target);
    if (bound.score < cut) continue;
    if (will_be_rescored(bound)) lost += tasks_.length_of(bound.target);
    pending.by_query[query].push_back(bound);
    ++pending.count;
  }
  const std::size_t rows = pending.block->queries[query]->residues;
  savings_ += (1 - bound_cost(job_.setup)) * tasks_.cells(rows, bounded) - tasks_.cells(rows, lost);

  if (pending.count < max_pending_bounds) return;
  // This also yields cuts, which keep most later bounds from being held at all.
  rescore_best(pending);
  first_round_.drain();
  rescore_rest(pending);
}

/// Whether it is certain already that a bound which reaches today's cut will reach the final one. Such a target is
/// charged to `savings_` at once, so that a family of related sequences soon turns the bounds off.
bool BoundFilter::will_be_rescored(const Candidate& bound) const { return !top_ || bound.score == kernels::no_bound; }

void BoundFilter::rescore_best(Pending& pending) {
  for (std::size_t query = 0; top_ && query < pending.by_query.size(); ++query) {
    std::vector<Candidate>& bounds = pending.by_query[query];
    // The best bounds are not quite the best scores, so a few more than `top_` give a much better cut.
    const auto unbounded = static_cast<std::size_t>(std::ranges::count(bounds, kernels::no_bound, &Candidate::score));
    const std::size_t count = std::min(bounds.size(), std::max(unbounded, *top_ + *top_ / 2 + 1));
    const auto best = bounds.end() - static_cast<std::ptrdiff_t>(count);
    std::nth_element(bounds.begin(), best, bounds.end(), [](const Candidate& a, const Candidate& b) { return b < a; });
    rescore(first_round_, pending.block, query, {best, bounds.end()});
    bounds.erase(best, bounds.end());
  }
}

void BoundFilter::rescore_rest(Pending& pending) {
  for (std::size_t query = 0; query < pending.by_query.size(); ++query) {
    std::vector<Candidate> bounds = std::exchange(pending.by_query[query], {});
    const std::int32_t cut = pending.block->queries[query]->found.cut();
    std::erase_if(bounds, [cut](const Candidate& bound) { return bound.score < cut; });
    rescore(second_round_, pending.block, query, bounds);
  }
  pending.count = 0;
}

void BoundFilter::rescore(TaskWindow& window, const std::shared_ptr<QueryBlock>& block, std::size_t query,
                          std::span<const Candidate> bounds) {
  if (bounds.empty()) return;
  const auto targets = std::make_shared<std::vector<std::size_t>>();
  std::size_t uncharged = 0;
  for (const Candidate& bound : bounds) {
    targets->push_back(bound.target);
    if (!will_be_rescored(bound)) uncharged += tasks_.length_of(bound.target);
  }
  std::ranges::sort(*targets, std::greater(), [this](std::size_t target) { return tasks_.length_of(target); });

  // About half of the lanes idle beside the longest target, unless the slower wavefront kernel takes all the pairs.
  const std::size_t idle = std::min(tasks_.length_of(targets->front()) * job_.setup.lanes / 2, 3 * uncharged);
  const std::size_t rows = block->queries[query]->residues;
  savings_ -= tasks_.cells(rows, uncharged + idle);
  job_.progress.plan(tasks_.cells(rows, tasks_.residues_in(*targets)));

  // The function holds `targets`, which keeps the pieces valid.
  const ScanTasks::Take keep = [block, targets](std::size_t scored_query, std::span<const Candidate> candidates) {
    block->queries[scored_query]->found.offer(candidates);
  };
  for (Piece rest = *targets; !rest.empty();) {
    tasks_.submit(window, kernels::score_all, block, {query, query + 1}, tasks_.next_piece(rest, rows), keep);
  }
}

}  // namespace yoke::align
