#include "kernels/cuda/packed_host.hpp"

#include <tuple>

#include "kernels/cuda/launches.hpp"

namespace yoke::align::kernels::gpu {
namespace {

// A pair that needs several passes occupies one warp for a long time. That beats the wavefront kernel only in a task
// with enough other pairs, and only up to these sizes.
constexpr std::size_t min_pairs_for_passes = 1024;
constexpr unsigned max_rows = 1 << 16;
constexpr unsigned max_columns = 1 << 13;
/// More blocks than the largest GPU holds at once.
constexpr std::size_t max_blocks = 1024;

/// The variant of the kernel that a query of a given length gets, and the number of passes over the target.
struct PassShape {
  explicit PassShape(unsigned rows) {
    const auto passes_with = [rows](unsigned with_quads) {
      return static_cast<unsigned>(divide_up(rows, std::size_t{with_quads} * quad_rows * group_lanes));
    };
    // Passing a column to the next lane costs about as much as computing half a quad.
    const auto cost_with = [&](unsigned with_quads) { return passes_with(with_quads) * (2 * with_quads + 1); };
    quads = std::max(passes_with(1), 1U);
    if (quads > max_quads) quads = cost_with(max_quads - 1) < cost_with(max_quads) ? max_quads - 1 : max_quads;
    passes = passes_with(quads);
  }

  /// Returns a key that is equal for queries that can share a launch.
  auto launch() const { return std::tuple(passes > 1, quads); }
  /// Returns a number of 32 bits that orders queries by their launch, and then by their passes.
  std::uint64_t rank() const { return (passes > 1 ? 1U << 31 : 0) | quads << 24 | passes; }

  unsigned quads;
  unsigned passes;
};

/// Returns the value that stands for a score of 0. It leaves room below for the lowest sum of either recurrence.
std::int64_t packed_zero(const Rules& rules) {
  if (rules.mode != Mode::local) return max_packed_value / 2;
  return std::int64_t{rules.open} + std::int64_t{quad_rows} * rules.extend - rules.lowest;
}

std::size_t block_bytes(unsigned columns) { return std::size_t{block_groups} * columns * sizeof(EdgeOf<unsigned>); }

PassRows pass_rows_in(Arena arena, PassShape shape, unsigned columns) {
  if (shape.passes <= 1 || columns == 0) return {nullptr, 0, max_blocks};
  const std::size_t blocks = std::clamp<std::size_t>(arena.bytes_left() / block_bytes(columns), 1, max_blocks);
  return {arena.take<EdgeOf<unsigned>>(blocks * block_groups * columns), columns, static_cast<unsigned>(blocks)};
}

/// Sorts by a key that it computes only once for each item.
template <class Item, class Key>
void sort_descending(std::span<Item> items, const Key& key_of) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) order[i] = {~key_of(items[i]), i};
  if (std::ranges::is_sorted(order)) return;
  std::sort(order.begin(), order.end());
  const std::vector<Item> unsorted(items.begin(), items.end());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = unsorted[order[i].second];
}

/// Sorts the items longest first and uploads them. Then calls `launch(items, packed_launch)` for each run of items
/// that can share a launch.
template <class Item, class Rows, class Columns, class Launch>
void launch_by_shape(const TaskContext& task, std::span<Item> items, Arena arena, std::int32_t* scores,
                     const Rows& rows, const Columns& columns, const Launch& launch) {
  sort_descending(items, [&](const Item& item) { return PassShape(rows(item)).rank() << 32 | columns(item); });
  const std::span<const Item> uploaded = task.upload<Item>(items, arena);
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    const PassShape shape(rows(items[first]));
    unsigned longest = 0;
    for (; end < items.size() && PassShape(rows(items[end])).launch() == shape.launch(); ++end) {
      longest = std::max(longest, columns(items[end]));
    }
    launch(uploaded.subspan(first, end - first),
           PackedLaunch{shape.quads, static_cast<std::int32_t>(packed_zero(task.rules)),
                        pass_rows_in(arena, shape, longest), scores});
  }
}

}  // namespace

unsigned max_packed_rows(std::size_t task_pairs) {
  return task_pairs >= min_pairs_for_passes ? max_rows : max_pass_rows;
}

bool suits_packed(const Rules& rules, unsigned rows, unsigned columns, std::size_t task_pairs) {
  return packed_zero(rules) + rules.cell_bound(rows, columns) <= max_packed_value &&
         (rows <= max_pass_rows || (rows <= max_packed_rows(task_pairs) && columns <= max_columns));
}

ScratchNeed scratch_for_passes(unsigned rows, unsigned columns, std::size_t pairs) {
  ScratchNeed need;
  if (rows <= max_pass_rows) return need;
  const std::size_t bytes = block_bytes(std::min(columns, max_columns));
  need.add(bytes, bytes * std::min(divide_up(pairs, block_pairs), max_blocks));
  return need;
}

void score_packed_pairs(const TaskContext& task, std::span<Pair> pairs, std::int32_t* scores) {
  launch_by_shape(
      task, pairs, task.arena(), scores, [](const Pair& pair) { return pair.rows; },
      [](const Pair& pair) { return pair.columns; },
      [&](std::span<const Pair> some, const PackedLaunch& launch) {
        launch_packed(task.context, task.prepare_launch(), PairList{some.data(), some.size()}, launch);
      });
}

void score_packed_search(const TaskContext& task, std::span<SearchSequence> queries,
                         std::span<const SearchSequence> targets, SearchResult wanted, std::int32_t* scores) {
  // A path of the bound's recurrence may go back within a quad, so only the number of columns limits its score.
  const bool takes_bounds =
      wanted == SearchResult::upper_bounds && task.rules.mode == Mode::local &&
      packed_zero(task.rules) + std::int64_t{task.rules.highest} * targets[0].length <= max_packed_value;
  Arena arena = task.arena();
  const SearchSequence* uploaded_targets = task.upload(targets, arena).data();
  launch_by_shape(
      task, queries, arena, scores, [](const SearchSequence& query) { return query.length; },
      [&](const SearchSequence& query) { return targets[query.first_target].length; },
      [&](std::span<const SearchSequence> some, const PackedLaunch& launch) {
        const SearchWork search{some.data(), uploaded_targets, some.size(), targets.size(), takes_bounds};
        launch_packed(task.context, task.prepare_launch(), search, launch);
      });
}

}  // namespace yoke::align::kernels::gpu
