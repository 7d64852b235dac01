#pragma once

// Temporal blocking. A pass through memory does several steps: a front moves along z, two planes at a time, and each
// step follows one plane behind the one before. So that the planes under the front fit a core's cache, rows are cut
// into tiles, which lean back by a row for each step. No cell is computed twice, and a team runs the tiles as a
// pipeline.

#include <algorithm>

#include "kernels/backends.hpp"

namespace yoke::heat::kernels {

inline constexpr std::int64_t front_planes = 2;

/// The rows of both buffers that the next front will be the first to touch. They are fetched a little with each row of
/// this one, so that all its steps hide the wait.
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

/// Some rows of up to `front_planes` planes in one step.
struct Strip {
  std::size_t step;
  Planes planes;
  std::int64_t first_row;
  std::int64_t end_row;
};

template <class Real>
using ComputeStrip = void (*)(const AdvanceArgs<Real>& args, const Strip& strip, Prefetcher& prefetcher);

template <class Real>
void advance_in_tiles(Team& team, const AdvanceArgs<Real>& args, ComputeStrip<Real> compute);

}  // namespace yoke::heat::kernels
