#include "kernels/lanes/lane_batcher.hpp"

#include <algorithm>

#include "kernels/cancellable.hpp"

namespace yoke::align::kernels {

LaneBatcher::LaneBatcher(const Rules& rules, const Team& team, Arena arena, Recording recording, TakeRecord take_record)
    : rules_(rules),
      kernels_(lane_kernels(rules)),
      wavefront_(rules),
      team_(team),
      arena_(arena),
      recording_(recording),
      take_record_(std::move(take_record)) {}

std::span<LanePair> LaneBatcher::run(std::span<LanePair> pairs) const {
  for (const LaneKernel& kernel : {kernels_.narrow, kernels_.wide}) {
    if (kernel.with_one_query || kernel.with_many_queries) pairs = run_with(kernel, pairs);
  }
  return pairs;
}

std::span<LanePair> LaneBatcher::run_with(const LaneKernel& kernel, std::span<LanePair> pairs) const {
  std::size_t left_over = 0;
  // Among related sequences most lanes overflow. Once three quarters of a batch have overflowed, skip this width except
  // for batches whose pairs are too short to overflow.
  bool worth_trying = true;
  for (std::size_t next = 0; next < pairs.size();) {
    team_.throw_if_cancelled();
    std::span<LanePair> batch = compatible(kernel, pairs.subspan(next));
    const std::size_t alone = batch.empty() ? 1 : outliers(kernel.lanes, batch);
    if (alone > 0) {
      batch = pairs.subspan(next, alone);
    } else if (worth_trying ||
               rules_.cell_bound(batch[0].query.size(), batch[0].target.size()) <= kernel.highest_score) {
      run_batch(kernel, batch);
      worth_trying = 4 * std::ranges::count(batch, no_score, &LanePair::score) < 3 * std::ssize(batch);
    }
    for (LanePair& pair : batch) {
      if (pair.score == no_score) std::swap(pairs[left_over++], pair);
    }
    next += batch.size();
  }
  return pairs.first(left_over);
}

std::span<LanePair> LaneBatcher::compatible(const LaneKernel& kernel, std::span<LanePair> pairs) const {
  // This many pairs for each lane are enough for the lanes to finish at about the same time. With more, `run_with`
  // would learn too late that most lanes overflow.
  const std::size_t max_rounds = 8;
  const bool refills = rules_.mode == Mode::local && kernel.with_one_query != nullptr && recording_ != Recording::cells;
  bool one_query = true;
  std::size_t count = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t all_targets = 0;
  for (const LanePair& pair : pairs.first(std::min(pairs.size(), kernel.lanes * (refills ? max_rounds : 1)))) {
    rows = std::max(rows, pair.query.size());
    columns = std::max(columns, pair.target.size());
    all_targets += pair.target.size();
    one_query = one_query && same_query(pair, pairs[0]);
    if (pair.query.empty() || pair.target.empty() || rows > max_lane_query_length) break;
    std::size_t bytes = lane_scratch_bytes(rows, recording_ == Recording::cells ? columns : 0);
    if (recording_ == Recording::peaks) {
      bytes += max_lanes * max_batch_columns(kernel.lanes, count + 1, all_targets, columns);
    }
    if (bytes > arena_.bytes_left()) break;
    if (!one_query && (!kernel.with_many_queries || count >= kernel.lanes)) break;
    if (rules_.mode != Mode::local && (pair.query.size() != pairs[0].query.size() ||
                                       rules_.cell_bound(rows, columns + max_pass_columns) > kernel.highest_score)) {
      break;
    }
    ++count;
  }
  return pairs.first(count);
}

std::size_t LaneBatcher::outliers(std::size_t lanes, std::span<const LanePair> batch) const {
  // Costs are in vector operations. Recording is slow if the cells outgrow the cache, and the wavefront kernel is slow
  // to trace a small pair.
  const bool large = batch[0].query.size() * batch[0].target.size() > 1 << 15;
  const double per_cell = recording_ == Recording::cells && large ? 40 : 12;
  const double per_column = 60;
  const double alone_factor = recording_ == Recording::cells ? 3 : recording_ == Recording::peaks ? 1.5 : 1;
  // Choose the suffix of the batch that gains most: its cost in the wavefront kernel minus its cost in lanes.
  std::size_t rows = 0;
  std::size_t longest_target = 0;
  std::size_t all_targets = 0;
  double cost_alone = 0;
  double best_gain = 0;
  std::size_t best_count = batch.size();
  for (std::size_t count = batch.size(); count-- > 0;) {
    const LanePair& pair = batch[count];
    rows = std::max(rows, pair.query.size());
    longest_target = std::max(longest_target, pair.target.size());
    all_targets += pair.target.size();
    cost_alone += alone_factor * wavefront_.cost(pair.query.size(), pair.target.size(), pair.threshold.min_score);
    const double columns =
        std::max(static_cast<double>(longest_target), static_cast<double>(all_targets) / static_cast<double>(lanes));
    const double gain = cost_alone - (static_cast<double>(rows) * per_cell + per_column) * columns;
    if (gain <= best_gain) continue;
    best_gain = gain;
    best_count = count;
  }
  return best_count;
}

void LaneBatcher::run_batch(const LaneKernel& kernel, std::span<LanePair> batch) const {
  const bool one_query = kernel.with_one_query != nullptr &&
                         std::ranges::all_of(batch, [&](const LanePair& pair) { return same_query(pair, batch[0]); });
  const LaneKernel::Run run_kernel = one_query ? kernel.with_one_query : kernel.with_many_queries;
  const LaneRecord record = run_kernel(rules_, batch, recording_, team_, arena_);
  if (recording_ == Recording::nothing) return;
  for (LanePair& pair : batch) {
    if (pair.score != no_score) take_record_(pair, record);
  }
}

void sort_for_lanes(const Rules& rules, std::span<LanePair> pairs, const Team& team) {
  // With a substitution matrix, pairs can share a vector only if they have the same query.
  const auto key = [&](const LanePair& pair) {
    return std::tuple(pair.query.size(), rules.compares_codes() ? nullptr : pair.query.data(), pair.target.size());
  };
  const auto sort_by = [&](const auto& precedes) {
    if (!std::ranges::is_sorted(pairs, precedes, key)) std::ranges::sort(pairs, precedes, key);
  };
  if (pairs.size() <= steps_per_check) return sort_by(std::greater());
  sort_by([&team](const auto& a, const auto& b) {
    team.throw_if_cancelled();
    return a > b;
  });
}

}  // namespace yoke::align::kernels
