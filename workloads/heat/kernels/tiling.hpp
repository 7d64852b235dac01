#pragma once

// Temporal blocking: one pass over memory runs several time steps.
//
// A wavefront moves along z, two planes at a time, and each step runs one plane behind the previous step. The rows are
// divided into tiles, so that the planes that the front is working on fit in a core's cache. The tiles are skewed by
// one row for each step, so no cell is computed twice. A team of threads runs the tiles as a pipeline.

#include <algorithm>

#include "kernels/backends.hpp"

namespace yoke::heat::kernels {

inline constexpr std::int64_t front_planes = 2;

/// Prefetches the rows of both buffers that the next front will be the first to touch. It fetches a little with each
/// row of the current front, so that the computing of all steps hides the latency.
struct Prefetcher {
  static constexpr std::int64_t line_bytes = 64;

  void fetch_some(std::int64_t rows_done) {
    for (const std::int64_t stop = std::min(fetched + rows_done * bytes_per_row, bytes); fetched < stop;
         fetched += line_bytes) {
      for (const char* start : rows) __builtin_prefetch(start + fetched, 0, 2);
    }
  }

  std::array<const char*, 2 * front_planes> rows{};
  std::int64_t bytes = 0;
  std::int64_t bytes_per_row = 0;
  std::int64_t fetched = 0;
};

/// A range of rows in up to `front_planes` planes, to be computed for one step.
struct Strip {
  std::size_t step;
  Planes planes;
  std::int64_t first_row;
  std::int64_t end_row;
};

template <class Real>
using ComputeStrip = void (*)(const AdvanceArgs<Real>& args, const Strip& strip, Prefetcher& prefetcher);

/// Runs all steps of a task with temporal blocking, and calls `compute` for each strip.
template <class Real>
void advance_in_tiles(Team& team, const AdvanceArgs<Real>& args, ComputeStrip<Real> compute);

}  // namespace yoke::heat::kernels
