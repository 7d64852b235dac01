#include "kernels/cuda/traceback_host.hpp"

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/wavefront_host.hpp"

namespace yoke::align::kernels::gpu {
namespace {

/// If the checkpoints for all leaves of a window do not fit in memory, the window is cut into 4 x 4 tiles.
/// A path crosses at most 7 of those 16.
constexpr unsigned parts_per_side = 4;

CheckpointSpacing in_parts(unsigned rows, unsigned columns) {
  return {static_cast<unsigned>(round_up(rows / parts_per_side + 1, leaf_spacing.rows)),
          static_cast<unsigned>(round_up(columns / parts_per_side + 1, leaf_spacing.columns))};
}

std::size_t bytes_in_one_sweep(unsigned rows, unsigned columns) {
  return sweep_bytes(rows, columns, leaf_spacing) + LaunchBatcher<SweepRegion>::overhead_bytes;
}

/// Returns the least scratch memory with which a window can be traced. It never grows when the window shrinks.
std::size_t min_traceback_bytes(unsigned rows, unsigned columns) {
  const CheckpointSpacing part = in_parts(rows, columns);
  if (part == leaf_spacing) return bytes_in_one_sweep(rows, columns);
  return std::min(bytes_in_one_sweep(rows, columns),
                  sweep_bytes_in_parts(rows, columns, parts_per_side) + LaunchBatcher<SweepRegion>::overhead_bytes +
                      min_traceback_bytes(std::min(rows, part.rows), std::min(columns, part.columns)));
}

std::size_t path_bytes(unsigned rows, unsigned columns) {
  return sizeof(PathState) + Arena::footprint(max_runs(rows, columns) * sizeof(std::uint32_t));
}

/// Whether the path covers so little of the target that it is faster to find its end in a separate sweep first.
bool has_long_target(const Rules& rules, unsigned rows, unsigned columns) {
  return rules.mode != Mode::global && rules.extend > 0 && columns / 8 > rows + leaf_columns;
}

/// Cuts `region` down to the cells that an optimal path to `end` can touch. Deletions are limited, because their cost
/// cannot exceed the highest score that the path's rows allow minus its actual score.
SweepRegion narrowed(const Rules& rules, SweepRegion region, const ScoredCell& end) {
  const std::int64_t deletions = (std::int64_t{rules.highest} * end.row - end.score) / rules.extend;
  region.window.rows = end.row;
  region.window.columns = static_cast<unsigned>(std::min<std::int64_t>(end.column, end.row + deletions + 1));
  region.window.first_column = end.column - region.window.columns;
  region.end = end;
  region.seeks_end = false;
  return region;
}

/// Computes the alignments of a task's pairs. Pairs whose checkpoints fit in memory share launches, and a larger pair
/// is traced alone, tile by tile.
class Tracer {
 public:
  Tracer(const TaskContext& task, std::uint32_t* words)
      : task_(task),
        words_(words),
        to_narrow_(task.arena().bytes_left(), [this](std::span<SweepRegion> regions) { narrow(regions); }),
        together_(task.arena().bytes_left(), [this](std::span<SweepRegion> regions) { trace_together(regions); }) {}

  void add(const Pair& pair) {
    const SweepRegion region = region_of(task_.rules, pair);
    if (!has_long_target(task_.rules, pair.rows, pair.columns)) return trace(region);
    to_narrow_.add(region, sweep_bytes(region) + sizeof(PathState));
  }

  void finish() {
    to_narrow_.flush();
    together_.flush();
  }

 private:
  /// Finds the end of each region's alignment, and then traces it in the narrow window before that end.
  void narrow(std::span<SweepRegion> regions) {
    Arena arena = task_.arena();
    auto* on_gpu = arena.take<PathState>(regions.size());
    sweep_regions(task_, regions, {.paths = on_gpu}, arena);
    task_.await();
    std::vector<PathState> paths(regions.size());
    task_.context.read<PathState>(on_gpu, paths);
    for (std::size_t i = 0; i < regions.size(); ++i) trace(narrowed(task_.rules, regions[i], paths[i].end));
  }

  void trace(SweepRegion region) {
    region.spacing = leaf_spacing;
    const std::size_t bytes = sweep_bytes(region) + path_bytes(region.window.rows, region.window.columns);
    if (together_.could_hold(bytes)) return together_.add(region, bytes);
    Arena arena = task_.arena();
    const std::span<PathState> path = allocate_paths({&region, 1}, arena);
    follow(region, {.paths = path.data()}, path, arena);
    launch_packing(task_.context, task_.params(), path, words_);
  }

  static std::span<PathState> allocate_paths(std::span<SweepRegion> regions, Arena& arena) {
    for (SweepRegion& region : regions) {
      region.runs = arena.take<std::uint32_t>(max_runs(region.window.rows, region.window.columns));
    }
    return {arena.take<PathState>(regions.size()), regions.size()};
  }

  void trace_together(std::span<SweepRegion> regions) const {
    Arena arena = task_.arena();
    const std::span<PathState> paths = allocate_paths(regions, arena);
    const SweepRegion* uploaded = sweep_regions(task_, regions, {.paths = paths.data()}, arena);
    launch_traceback(task_.context, task_.params(), uploaded, paths);
    launch_packing(task_.context, task_.params(), paths, words_);
  }

  /// Sweeps one region and traces the path through it. If its leaves' checkpoints do not fit, this recurses on tiles.
  void follow(SweepRegion region, const SweepOutputs& outputs, std::span<PathState> path, Arena arena) const {
    const MatrixWindow& window = region.window;
    const bool fits = bytes_in_one_sweep(window.rows, window.columns) <= arena.bytes_left();
    region.spacing = fits ? leaf_spacing : in_parts(window.rows, window.columns);
    const SweepRegion* uploaded = sweep_regions(task_, {&region, 1}, outputs, arena);
    if (region.spacing == leaf_spacing) return launch_traceback(task_.context, task_.params(), uploaded, path);
    for (;;) {
      task_.await();
      const PathState now = task_.context.read(path.data());
      if (!now.continues_in(window)) return;
      follow({.window = region.tile_up_to(now.here)}, {}, path, arena);
    }
  }

  const TaskContext& task_;
  std::uint32_t* words_;
  LaunchBatcher<SweepRegion> to_narrow_;
  LaunchBatcher<SweepRegion> together_;
};

}  // namespace

ScratchNeed scratch_for_traces(const Rules& rules, const TaskSequences& sequences) {
  ScratchNeed need;
  for (std::size_t i = 0; i < sequences.queries.size(); ++i) {
    const unsigned rows = sequences.rows(i);
    const unsigned columns = sequences.columns(i);
    const std::size_t wanted = has_long_target(rules, rows, columns)
                                   ? sweep_bytes(rows, columns) + sweep_bytes(rows, 4 * rows, leaf_spacing)
                                   : sweep_bytes(rows, columns, leaf_spacing);
    need.add(path_bytes(rows, columns) + min_traceback_bytes(rows, columns), path_bytes(rows, columns) + wanted);
  }
  return need;
}

void compute_traces(const TaskContext& task, const TaskSequences& sequences, Result<std::uint32_t> result) {
  Tracer tracer(task, result.elements().data());
  for (std::size_t i = 0; i < sequences.queries.size(); ++i) tracer.add(sequences.pair(i, i, i));
  tracer.finish();
  result.shrink(task.await().packed_words);
}

}  // namespace yoke::align::kernels::gpu
