#include "kernels/cuda/scores.hpp"

#include <numeric>

#include "kernels/cuda/packed_host.hpp"
#include "kernels/cuda/wavefront_host.hpp"

namespace yoke::align::kernels::gpu {
namespace {

/// The fewest targets for which a query profile is used. With fewer, most lanes of a block would idle.
constexpr std::size_t min_search_targets = block_pairs / 2;

/// Scores pairs in as few launches as possible, each pair with the packed kernel or the wavefront kernel.
class PairScorer {
 public:
  PairScorer(const TaskContext& task, Result<std::int32_t> result)
      : rules_(task.rules),
        scores_(result.elements()),
        // The other half of the memory is for the rows kept between passes.
        packed_(task.arena().bytes_left() / 2,
                [this, &task](std::span<Pair> pairs) { score_packed_pairs(task, pairs, scores_.data()); }),
        wavefront_(task.arena().bytes_left(), [this, &task](std::span<SweepRegion> regions) {
          Arena arena = task.arena();
          sweep_regions(task, regions, {.scores = scores_.data()}, arena);
        }) {}

  static void add_packed_need(ScratchNeed& need, unsigned rows, unsigned columns, std::size_t pairs) {
    const ScratchNeed passes = scratch_for_passes(rows, columns, pairs);
    need.add(2 * passes.min_bytes, 2 * (LaunchBatcher<Pair>::overhead_bytes + pairs * sizeof(Pair)));
    need.wanted_bytes += passes.wanted_bytes;
  }

  void add(const Pair& pair) {
    if (suits_packed(rules_, pair.rows, pair.columns, scores_.size())) return packed_.add(pair, sizeof pair);
    wavefront_.add(region_of(rules_, pair), sweep_bytes(pair.rows, pair.columns));
  }

  void finish() {
    wavefront_.flush();
    packed_.flush();
  }

 private:
  const Rules& rules_;
  std::span<std::int32_t> scores_;
  LaunchBatcher<Pair> packed_;
  LaunchBatcher<SweepRegion> wavefront_;
};

unsigned longest_of(std::span<const SequenceRange> ranges) {
  return ranges.empty() ? 0 : static_cast<unsigned>(std::ranges::max(ranges, {}, &SequenceRange::length).length);
}

/// It sorts by counting, since the host must keep up with the GPU. Only the few very long targets are compared.
std::vector<SearchSequence> targets_longest_first(const TaskSequences& sequences) {
  const std::size_t count = sequences.targets.size();
  const std::size_t cap = std::min<std::size_t>(count, 8192);
  const auto bucket_of = [&](std::size_t i) { return cap - std::min<std::size_t>(sequences.columns(i), cap); };
  std::vector<std::size_t> places(cap + 1);
  for (std::size_t i = 0; i < count; ++i) ++places[bucket_of(i)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  std::vector<SearchSequence> targets(count);
  for (std::size_t i = 0; i < count; ++i)
    targets[places[bucket_of(i)]++] = {sequences.target_at(i), sequences.columns(i), 0, i};
  std::ranges::sort(std::span(targets).first(places[0]), std::greater(), &SearchSequence::length);
  return targets;
}

void compute_all(const TaskContext& task, const TaskSequences& sequences, SearchResult wanted,
                 Result<std::int32_t> result) {
  const std::vector<SearchSequence> targets = targets_longest_first(sequences);
  std::vector<SearchSequence> searching;
  PairScorer others(task, result);
  for (std::size_t query = 0; query < sequences.queries.size(); ++query) {
    const std::size_t first_index = query * targets.size();
    unsigned position = 0;
    for (; position < targets.size(); ++position) {
      if (targets.size() >= min_search_targets &&
          suits_packed(task.rules, sequences.rows(query), targets[position].length, result.elements().size())) {
        searching.push_back({sequences.query_at(query), sequences.rows(query), position, first_index});
        break;
      }
      others.add(sequences.pair(query, targets[position].index, first_index + targets[position].index));
    }
  }
  others.finish();
  if (!searching.empty()) score_packed_search(task, searching, targets, wanted, result.elements().data());
  task.await();
}

}  // namespace

ScratchNeed scratch_for_all_scores(const Rules& rules, const TaskSequences& sequences) {
  const std::size_t pairs = sequences.queries.size() * sequences.targets.size();
  const unsigned rows = longest_of(sequences.queries);
  const unsigned columns = longest_of(sequences.targets);
  // A pair goes to the wavefront kernel only if each of its sequences would with the longest one of the other side.
  const auto wavefront_queries = std::ranges::count_if(sequences.queries, [&](SequenceRange query) {
    return !suits_packed(rules, static_cast<unsigned>(query.length), columns, pairs);
  });

  const unsigned packed_rows = std::min(rows, max_packed_rows(pairs));
  ScratchNeed need;
  if (sequences.targets.size() < min_search_targets) {
    PairScorer::add_packed_need(need, packed_rows, columns, pairs);
  } else {
    need = scratch_for_passes(packed_rows, columns, pairs);
    const std::size_t list_bytes = (sequences.queries.size() + sequences.targets.size()) * sizeof(SearchSequence);
    need.add(need.min_bytes + list_bytes, list_bytes);
  }
  if (wavefront_queries == 0) return need;
  const auto wavefront_targets = std::ranges::count_if(sequences.targets, [&](SequenceRange target) {
    return !suits_packed(rules, rows, static_cast<unsigned>(target.length), pairs);
  });
  const std::size_t bytes = sweep_bytes(rows, columns);
  need.add(bytes, bytes, static_cast<double>(wavefront_queries * wavefront_targets));
  return need;
}

void compute_all_scores(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result) {
  compute_all(task, sequences, SearchResult::scores, result);
}

void compute_all_bounds(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result) {
  compute_all(task, sequences, SearchResult::upper_bounds, result);
}

ScratchNeed scratch_for_pair_scores(const Rules& rules, const TaskSequences& sequences) {
  ScratchNeed need;
  const unsigned most_rows = longest_of(sequences.queries);
  const unsigned most_columns = longest_of(sequences.targets);
  if (suits_packed(rules, most_rows, most_columns, sequences.queries.size())) {
    PairScorer::add_packed_need(need, most_rows, most_columns, sequences.queries.size());
    return need;
  }
  Pair largest_packed;
  std::size_t packed = 0;
  for (std::size_t i = 0; i < sequences.queries.size(); ++i) {
    const unsigned rows = sequences.rows(i);
    const unsigned columns = sequences.columns(i);
    if (suits_packed(rules, rows, columns, sequences.queries.size())) {
      largest_packed = {.rows = std::max(largest_packed.rows, rows),
                        .columns = std::max(largest_packed.columns, columns)};
      ++packed;
    } else {
      need.add(sweep_bytes(rows, columns), sweep_bytes(rows, columns));
    }
  }
  PairScorer::add_packed_need(need, largest_packed.rows, largest_packed.columns, packed);
  return need;
}

void compute_pair_scores(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result) {
  PairScorer scorer(task, result);
  for (std::size_t i = 0; i < sequences.queries.size(); ++i) scorer.add(sequences.pair(i, i, i));
  scorer.finish();
  task.await();
}

ScratchNeed scratch_for_matrix(const Rules& /*rules*/, const TaskSequences& sequences) {
  return {.min_bytes = sweep_bytes(sequences.rows(0), sequences.columns(0))};
}

void compute_matrix(const TaskContext& task, const TaskSequences& sequences, Result<std::int32_t> result) {
  SweepRegion region = region_of(task.rules, sequences.pair(0, 0, 0));
  Arena arena = task.arena();
  sweep_regions(task, {&region, 1}, {.matrix = result.elements().data()}, arena);
  task.await();
}

}  // namespace yoke::align::kernels::gpu
