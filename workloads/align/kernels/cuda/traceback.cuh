#pragma once

// The CUDA traceback. A warp recomputes each tile that the path crosses, and records the trace flags of every cell in
// shared memory. One lane then follows the path through the tile, and breaks ties as `TracebackPath` does on the CPU.

#include "kernels/cuda/window_lane.cuh"
#include "kernels/packed_alignment.hpp"

namespace yoke::align::kernels::gpu {

inline constexpr unsigned traceback_warps = 2;
inline constexpr unsigned traceback_threads = traceback_warps * warp_lanes;

// The four trace flags of a cell. They mean the same as the values of `TraceFlag` on the CPU.
inline constexpr unsigned from_diagonal = 1;
inline constexpr unsigned from_deletion = 2;
inline constexpr unsigned deletion_extends = 4;
inline constexpr unsigned insertion_extends = 8;
inline constexpr unsigned flag_bits = 4;

/// The trace flags of a tile, by column and lane. Each word holds those of the lane's eight rows.
using TileFlags = std::array<std::array<std::uint32_t, warp_lanes>, leaf_columns>;

/// The shared memory of one block of `trace_back`.
struct TracebackShared {
  ScoreTable table;
  std::array<TileFlags, traceback_warps> flags;
};

__device__ inline void record_flags(const KernelParams& params, const ScoreTable& table, const MatrixWindow& tile,
                                    TileFlags& flags) {
  WindowLane own(params, table, tile, 0);
  const auto fetch = [&](unsigned column) { return own.fetch(tile.top, column); };
  sweep<warp_lanes>(params, tile.columns, fetch, [&](unsigned column, Carry<std::int32_t>& carry) {
    std::uint32_t word = 0;
    own.advance(carry.edge, own.scores_against(carry.code), [&](unsigned row, const CellScores<std::int32_t>& scores) {
      const std::int32_t break_even = scores.h - params.open + params.extend;
      word |= ((scores.h == scores.diagonal ? from_diagonal : 0) | (scores.h == scores.e ? from_deletion : 0) |
               (scores.e > break_even ? deletion_extends : 0) | (scores.f > break_even ? insertion_extends : 0))
              << flag_bits * row;
    });
    flags[column][threadIdx.x % warp_lanes] = word;
  });
}

__device__ inline void close_run(PathState& path) {
  if (run_length(path.open_run) > 0) path.runs[path.run_count++] = path.open_run;
}

__device__ inline void take(PathState& path, PackedEdit edit, unsigned length = 1) {
  if (edit != run_edit(path.open_run)) {
    close_run(path);
    path.open_run = 0;
  }
  path.open_run = packed_run(edit, run_length(path.open_run) + length);
  if (edit != PackedEdit::deletion) path.here.row -= length;
  if (edit != PackedEdit::insertion) path.here.column -= length;
}

__device__ inline void step_back(const KernelParams& params, const ScoreTable& table, const MatrixWindow& tile,
                                 unsigned flags, PathState& path) {
  if (path.within_gap) {
    const PackedEdit gap = run_edit(path.open_run);
    path.within_gap = (flags & (gap == PackedEdit::deletion ? deletion_extends : insertion_extends)) != 0;
    path.here.score += path.within_gap ? params.extend : params.open;
    if (path.within_gap) return take(path, gap);
  }
  if ((flags & from_diagonal) == 0) {
    path.within_gap = true;
    return take(path, (flags & from_deletion) != 0 ? PackedEdit::deletion : PackedEdit::insertion);
  }
  const unsigned query = code_at(params, tile.query, path.here.row - 1);
  const unsigned target = code_at(params, tile.target, path.here.column - 1);
  take(path, query == target ? PackedEdit::match : PackedEdit::mismatch);
  path.here.score -= table[query * table_stride + target];
  path.stopped = params.mode == Mode::local && path.here.score == 0;
}

/// Each warp traces one path until it is complete or leaves its region, which must have been swept with `leaf_spacing`.
__global__ void __launch_bounds__(traceback_threads, 1)
    trace_back(const KernelParams params, const SweepRegion* regions, PathState* paths, std::size_t count) {
  auto& shared = cuda::shared_memory<TracebackShared>();
  load_table(params, shared.table);
  const unsigned warp = threadIdx.x / warp_lanes;
  const std::size_t number = std::size_t{blockIdx.x} * traceback_warps + warp;
  // Another warp may set `halted` at any moment. All lanes must agree, so they use the value that lane 0 reads.
  if (number >= count || __shfl_sync(all_lanes, cuda::load_acquire(&params.status->halted), 0) != 0) return;
  const SweepRegion& region = regions[number];
  TileFlags& flags = shared.flags[warp];

  for (unsigned tiles = 1; paths[number].continues_in(region.window); ++tiles) {
    constexpr unsigned tiles_between_polls = 32;
    if (tiles % tiles_between_polls == 0 && warp_notices_cancellation(params)) return;
    const MatrixWindow tile = region.tile_up_to(paths[number].here);
    record_flags(params, shared.table, tile, flags);
    __syncwarp();
    if (threadIdx.x % warp_lanes == 0) {
      PathState path = paths[number];
      while (path.continues_in(tile)) {
        const unsigned row = path.here.row - 1 - tile.first_row;
        const std::uint32_t word = flags[path.here.column - 1 - tile.first_column][row / rows_per_lane];
        step_back(params, shared.table, tile, word >> row % rows_per_lane * flag_bits, path);
      }
      paths[number] = path;
    }
    __syncwarp();
  }
}

/// Adds each path's gaps along the matrix's boundary, and appends its alignment to `words`. Each block is one warp.
__global__ void __launch_bounds__(warp_lanes)
    pack_alignments(const KernelParams params, const PathState* paths, std::uint32_t* words) {
  if (params.status->halted != 0) return;
  PathState path = paths[blockIdx.x];
  unsigned long long position = 0;
  if (threadIdx.x == 0) {
    if (path.here.row > 0 && !params.left_is_free()) take(path, PackedEdit::insertion, path.here.row);
    if (path.here.column > 0 && !params.top_is_free()) take(path, PackedEdit::deletion, path.here.column);
    close_run(path);
    position = atomicAdd(&params.status->packed_words, 0ULL + header_words + path.run_count);
    *reinterpret_cast<PackedHeader*>(words + position) = {
        path.index, path.end.score, path.here.row, path.end.row, path.here.column, path.end.column, path.run_count};
  }
  __syncwarp();
  std::uint32_t* runs = words + __shfl_sync(all_lanes, position, 0) + header_words;
  const unsigned count = __shfl_sync(all_lanes, path.run_count, 0);
  for (unsigned run = threadIdx.x; run < count; run += warp_lanes) runs[run] = path.runs[count - 1 - run];
}

}  // namespace yoke::align::kernels::gpu
