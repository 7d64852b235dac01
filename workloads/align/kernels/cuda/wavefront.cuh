#pragma once

// The CUDA wavefront kernel, after Zhu's tiled wavefront. A warp takes a strip of rows, and starts each tile of 32
// columns once the strip above has finished it. So a long pair spreads over many blocks, and any number of pairs can
// share a launch.

#include "kernels/cuda/window_lane.cuh"

namespace yoke::align::kernels::gpu {

inline constexpr unsigned wavefront_warps = 4;
inline constexpr unsigned wavefront_threads = wavefront_warps * warp_lanes;

/// Tracks the best of a lane's cells at which an alignment may end.
class EndTracker {
 public:
  /// If `locates` is false, only the score of `best` is valid, and not its position.
  __device__ EndTracker(const KernelParams& params, const SweepRegion& region, const WindowLane& own, bool locates)
      : best(region.end),
        mode_(params.mode),
        seeks_(region.seeks_end && region.window.columns > 0 && own.first_row < region.window.rows),
        locates_(locates),
        last_row_(region.window.rows - 1 - own.first_row) {}

  /// Updates `best` from the column just computed. An equal score never replaces it, because it lies in a later column.
  __device__ void after_column(const WindowLane& own, unsigned column) {
    if (!seeks_) return;
    if (mode_ == Mode::local) {
      const std::int32_t peak = own.highest(best.score);
      if (locates_ && peak > best.score) best = {peak, own.first_row + first_with(own, peak) + 1, column + 1};
      best.score = peak;
    } else if (mode_ != Mode::global && last_row_ < rows_per_lane) {
      const std::int32_t score = in_last_row(own);
      if (score > best.score) best = {score, own.first_row + last_row_ + 1, column + 1};
    }
  }

  __device__ void after_last_column(const WindowLane& own, unsigned column) {
    if (!seeks_ || mode_ == Mode::local || mode_ == Mode::infix) return;
#pragma unroll
    for (unsigned row = 0; row < rows_per_lane; ++row) {
      const ScoredCell cell{own.cells[row], own.first_row + row + 1, column + 1};
      if ((mode_ == Mode::semiglobal ? row <= last_row_ : row == last_row_) && cell.beats(best)) best = cell;
    }
  }

  ScoredCell best;

 private:
  // These loop over all rows, because registers cannot be indexed by a variable.
  __device__ static unsigned first_with(const WindowLane& own, std::int32_t score) {
    unsigned first = 0;
#pragma unroll
    for (unsigned row = rows_per_lane; row > 0; --row) first = own.cells[row - 1] == score ? row - 1 : first;
    return first;
  }
  __device__ std::int32_t in_last_row(const WindowLane& own) const {
    std::int32_t score = 0;
#pragma unroll
    for (unsigned row = 0; row < rows_per_lane; ++row) score = row == last_row_ ? own.cells[row] : score;
    return score;
  }

  Mode mode_;
  bool seeks_;
  bool locates_;
  unsigned last_row_;  // the matrix's last row, counted from this lane's first row
};

__device__ inline ScoredCell best_in_warp(ScoredCell best) {
  for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
    const ScoredCell other{__shfl_xor_sync(all_lanes, best.score, distance),
                           __shfl_xor_sync(all_lanes, best.row, distance),
                           __shfl_xor_sync(all_lanes, best.column, distance)};
    if (other.beats(best)) best = other;
  }
  return best;
}

__device__ inline void await(const StripProgress& progress, unsigned columns) {
  while (cuda::load_acquire(&progress.columns_done) < columns) __nanosleep(100);
}

/// Returns the buffer for the row above `strip`, which must not be the first strip.
__device__ inline Edge* row_above(const SweepRegion& region, unsigned strip) {
  const unsigned row = strip * strip_rows;
  return row % region.spacing.rows == 0 ? region.checkpoint_row(row / region.spacing.rows) : region.handover_row;
}

/// Calls `store(position, edge)` for each of the lane's cells in the current column. Position 0 is the corner above it.
template <class Store>
__device__ void store_column(const WindowLane& own, unsigned rows, const Store& store) {
  if (own.first_row == 0) store(0, Edge{own.corner, 0});
#pragma unroll
  for (unsigned row = 0; row < rows_per_lane; ++row) {
    if (own.first_row + row < rows) store(own.first_row + row + 1, Edge{own.cells[row], own.deletions[row]});
  }
}

/// Computes one strip on one warp, saves its checkpoints, and returns the best end in it.
template <bool FillsMatrix>
__device__ ScoredCell sweep_strip(const KernelParams& params, const ScoreTable& table, const SweepRegion& region,
                                  unsigned strip, const SweepOutputs& outputs) {
  const MatrixWindow window = region.window;
  const Edge* above = strip == 0 ? window.top : row_above(region, strip);
  const bool feeds_next_rows = threadIdx.x % warp_lanes == warp_lanes - 1 && strip + 1 < window.strips();
  Edge* below = feeds_next_rows ? row_above(region, strip + 1) : nullptr;
  StripProgress* progress = region.strip_progress + strip;
  const unsigned cut_columns = region.spacing.columns;
  unsigned next_cut = cut_columns;
  Edge* checkpoint = region.checkpoint_column(1);

  WindowLane own(params, table, window, strip);
  EndTracker tracker(params, region, own, outputs.paths != nullptr);
  const auto fill_matrix = [&](unsigned columns) {
    if constexpr (FillsMatrix) {
      store_column(own, window.rows, [&](std::size_t row, Edge edge) {
        outputs.matrix[row * (window.columns + 1) + columns] = edge.cell;
      });
    }
  };
  const auto fetch = [&](unsigned column) {
    if (strip > 0) await(progress[-1], column + 1);
    return own.fetch(above, column);
  };

  fill_matrix(0);
  sweep<warp_lanes>(params, window.columns, fetch, [&](unsigned column, Carry<std::int32_t>& carry) {
    own.advance(carry.edge, own.scores_against(carry.code));
    tracker.after_column(own, column);
    const unsigned done = column + 1;
    fill_matrix(done);
    if (done == next_cut && done < window.columns) {
      store_column(own, window.rows, [checkpoint](unsigned row, Edge edge) { checkpoint[row] = edge; });
      checkpoint += window.rows + 1;
      next_cut += cut_columns;
    }
    if (!feeds_next_rows) return;
    below[column] = carry.edge;
    if (done % warp_lanes == 0) cuda::store_release(&progress->columns_done, done);
  });
  tracker.after_last_column(own, window.columns - 1);
  return best_in_warp(tracker.best);
}

/// Publishes the best end so far. The last strip of a region also writes the outputs. It must be called by the lane
/// that wrote the strip's last row.
__device__ inline void finish_strip(const KernelParams& params, const SweepRegion& region, StripId strip,
                                    ScoredCell end, const SweepOutputs& outputs) {
  StripProgress* progress = region.strip_progress + strip.number;
  if (strip.number > 0) {
    await(progress[-1], StripProgress::finished);
    if (progress[-1].best_end.beats(end)) end = progress[-1].best_end;
  }
  progress->best_end = end;
  cuda::store_release(&progress->columns_done, StripProgress::finished);
  if (strip.number + 1 < region.window.strips()) return;
  if (outputs.scores) outputs.scores[region.index] = end.score;
  if (!outputs.paths) return;
  outputs.paths[strip.region] = {.end = end,
                                 .here = end,
                                 .stopped = params.mode == Mode::local && end.score == 0,
                                 .index = static_cast<std::uint32_t>(region.index),
                                 .runs = region.runs};
}

/// Each warp takes strips from the list until none is left. A strip must be listed after the one above it, so that a
/// warp waits only for strips that have already started.
template <bool FillsMatrix>
__global__ void __launch_bounds__(wavefront_threads, 4)
    sweep_strips(const KernelParams params, const SweepRegion* regions, const StripId* strips, std::size_t strip_count,
                 const SweepOutputs outputs) {
  auto& table = cuda::shared_memory<ScoreTable>();
  load_table(params, table);
  const unsigned lane = threadIdx.x % warp_lanes;
  for (;;) {
    const unsigned long long ticket = __shfl_sync(all_lanes, lane == 0 ? take_ticket(params) : 0, 0);
    if (ticket >= strip_count) return;
    const StripId strip = strips[ticket];
    const SweepRegion& region = regions[strip.region];
    const ScoredCell end = sweep_strip<FillsMatrix>(params, table, region, strip.number, outputs);
    if (lane == warp_lanes - 1) finish_strip(params, region, strip, end, outputs);
  }
}

}  // namespace yoke::align::kernels::gpu
