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

  unsigned quads;
  unsigned passes;
};

std::size_t block_bytes(unsigned columns) { return std::size_t{block_groups} * columns * sizeof(EdgeOf<unsigned>); }

PassRows pass_rows_in(Arena arena, PassShape shape, unsigned columns) {
  if (shape.passes <= 1 || columns == 0) return {nullptr, 0, max_blocks};
  const std::size_t blocks = std::clamp<std::size_t>(arena.bytes_left() / block_bytes(columns), 1, max_blocks);
  return {arena.take<EdgeOf<unsigned>>(blocks * block_groups * columns), columns, static_cast<unsigned>(blocks)};
}

/// Sorts the items longest first and uploads them. Then calls `launch(quads, items, pass_rows)` for each run of items
/// that can share a launch.
template <class Item, class Rows, class Columns, class Launch>
void launch_by_shape(const TaskContext& task, std::span<Item> items, Arena arena, const Rows& rows,
                     const Columns& columns, const Launch& launch) {
  std::ranges::sort(items, std::greater(), [&](const Item& item) {
    const PassShape shape(rows(item));
    return std::tuple(shape.launch(), shape.passes, columns(item));
  });
  const std::span<const Item> uploaded = task.upload<Item>(items, arena);
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    const PassShape shape(rows(items[first]));
    unsigned longest = 0;
    for (; end < items.size() && PassShape(rows(items[end])).launch() == shape.launch(); ++end) {
      longest = std::max(longest, columns(items[end]));
    }
    launch(shape.quads, uploaded.subspan(first, end - first), pass_rows_in(arena, shape, longest));
  }
}

}  // namespace

unsigned max_packed_rows(std::size_t task_pairs) {
  return task_pairs >= min_pairs_for_passes ? max_rows : max_pass_rows;
}

bool suits_packed(const Rules& rules, unsigned rows, unsigned columns, std::size_t task_pairs) {
  return rules.cell_bound(rows, columns) <= INT16_MAX &&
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
      task, pairs, task.arena(), [](const Pair& pair) { return pair.rows; },
      [](const Pair& pair) { return pair.columns; },
      [&](unsigned quads, std::span<const Pair> some, const PassRows& pass_rows) {
        const PairList list{some.data(), some.size()};
        launch_packed(task.context, task.prepare_launch(), quads, list, pass_rows, scores);
      });
}

void score_packed_search(const TaskContext& task, std::span<SearchSequence> queries,
                         std::span<const SearchSequence> targets, std::int32_t* scores) {
  Arena arena = task.arena();
  const SearchSequence* uploaded_targets = task.upload(targets, arena).data();
  launch_by_shape(
      task, queries, arena, [](const SearchSequence& query) { return query.length; },
      [&](const SearchSequence& query) { return targets[query.first_target].length; },
      [&](unsigned quads, std::span<const SearchSequence> some, const PassRows& pass_rows) {
        const SearchWork search{some.data(), uploaded_targets, some.size(), targets.size()};
        launch_packed(task.context, task.prepare_launch(), quads, search, pass_rows, scores);
      });
}

}  // namespace yoke::align::kernels::gpu
