#include "kernels/tiling.hpp"

#include <algorithm>
#include <chrono>

#include "kernels/blocking.hpp"

namespace yoke::heat::kernels {
namespace {

constexpr std::int64_t min_tile_rows = 8;
/// A thread computes at least this many cells before it tells the next tile's thread of its progress.
constexpr std::int64_t min_cells_between_signals = 50'000;

std::int64_t rounded_up(std::int64_t count, std::int64_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// Returns the size of one row, summed over all arrays.
template <class Real>
std::int64_t row_bytes(const AdvanceArgs<Real>& args) {
  const std::int64_t arrays = 2 + (args.conductivity.data ? 1 : 0) + (args.source.data ? 1 : 0);
  return arrays * args.scheme.shape.pitch * std::int64_t{sizeof(Real)};
}

/// One pass over memory, which runs several time steps as a wavefront through each tile.
template <class Real>
class Pass {
 public:
  Pass(const AdvanceArgs<Real>& args, ComputeStrip<Real> compute, std::int64_t first_step, const Blocking& blocking,
       unsigned members)
      : args_(args),
        shape_(args.scheme.shape),
        compute_(compute),
        first_step_(first_step),
        steps_(blocking.pass_steps),
        // If y is periodic, each step starts one row later. It then wraps past the last row, to rows whose inputs are
        // ready by then.
        periodic_shift_(args.scheme.y_low == Boundary::periodic ? 1 : 0) {
    for (std::int64_t step = 0; step < steps_; ++step) {
      const Planes& planes = planes_of(step);
      if (planes.empty()) continue;
      cells_ += static_cast<double>(planes.count()) * static_cast<double>(shape_.plane_elements());
      const bool is_first = fronts_.empty();
      fronts_ = {is_first ? planes.begin + step : std::min(fronts_.begin, planes.begin + step),
                 is_first ? planes.end + step : std::max(fronts_.end, planes.end + step)};
    }
    const std::int64_t rows = shape_.ny - 2 + (steps_ - 1) * (1 + periodic_shift_);
    const std::int64_t fitting =
        std::max(blocking.front_bytes / (steps_ + 1 + front_planes) / row_bytes(args), min_tile_rows);
    const std::int64_t tiles = rounded_up((rows + fitting - 1) / fitting, members);
    tile_rows_ = (rows + tiles - 1) / tiles;
    tiles_ = (rows + tile_rows_ - 1) / tile_rows_;
  }

  double cells() const { return cells_; }

  void run(Team& team) const {
    const std::int64_t planes_per_group =
        rounded_up(1 + min_cells_between_signals / (steps_ * tile_rows_ * shape_.nx), front_planes);
    team.wavefront(tiles_, (fronts_.count() + planes_per_group - 1) / planes_per_group,
                   [&](std::size_t tile, std::size_t group, unsigned) {
                     team.throw_if_cancelled();
                     const std::int64_t first = fronts_.begin + static_cast<std::int64_t>(group) * planes_per_group;
                     for (std::int64_t front = first; front < std::min(first + planes_per_group, fronts_.end);
                          front += front_planes) {
                       run_front(1 + static_cast<std::int64_t>(tile) * tile_rows_, front);
                     }
                   });
  }

 private:
  const Planes& planes_of(std::int64_t step) const { return args_.steps[first_step_ + step]; }

  void run_front(std::int64_t tile_row, std::int64_t front) const {
    Prefetcher prefetcher = prefetcher_for(tile_row, front + front_planes);
    const std::int64_t rows = shape_.ny - 2;
    for (std::int64_t step = 0; step < steps_; ++step) {
      const Planes planes{std::max(front - step, planes_of(step).begin),
                          std::min(front + front_planes - step, planes_of(step).end)};
      if (planes.empty()) continue;
      const std::int64_t end = std::min(tile_row + tile_rows_ - step, 1 + rows + periodic_shift_ * step);
      for (std::int64_t row = std::max(tile_row - step, 1 + periodic_shift_ * step); row < end;) {
        const std::int64_t first = 1 + (row - 1) % rows;
        const std::int64_t count = std::min(end - row, 1 + rows - first);
        compute_(args_, {static_cast<std::size_t>(first_step_ + step), planes, first, first + count}, prefetcher);
        row += count;
      }
    }
  }

  /// Sets up the prefetch for a front. Only its first step touches planes that are not in the cache yet.
  Prefetcher prefetcher_for(std::int64_t tile_row, std::int64_t front) const {
    const Planes& planes = planes_of(0);
    const std::int64_t first = std::clamp<std::int64_t>(tile_row - steps_, 0, shape_.ny - 1);
    const std::int64_t rows = std::min(tile_row + tile_rows_ + 1, shape_.ny) - first;
    if (planes.empty()) return {};
    Prefetcher prefetcher{.bytes = rows * shape_.pitch * std::int64_t{sizeof(Real)}};
    prefetcher.bytes_per_row = prefetcher.bytes / (steps_ * tile_rows_ * front_planes) + 1;
    const auto start = [&](std::size_t buffer, std::int64_t z) {
      return reinterpret_cast<const char*>(args_.buffers[buffer].plane(z) + first * shape_.pitch);
    };
    for (std::int64_t plane = 0; plane < front_planes; ++plane) {
      const std::int64_t z = std::clamp(front + plane, planes.begin, planes.end - 1);
      prefetcher.rows[2 * plane] = start(first_step_ % 2, args_.scheme.plane_after(z));
      prefetcher.rows[2 * plane + 1] = start(1 - first_step_ % 2, z);
    }
    return prefetcher;
  }

  const AdvanceArgs<Real>& args_;
  const PlaneShape& shape_;
  ComputeStrip<Real> compute_;
  std::int64_t first_step_;
  std::int64_t steps_;
  std::int64_t periodic_shift_;
  Planes fronts_;
  double cells_ = 0;
  std::int64_t tile_rows_ = 0;
  std::int64_t tiles_ = 0;
};

}  // namespace

template <class Real>
void advance_in_tiles(Team& team, const AdvanceArgs<Real>& args, ComputeStrip<Real> compute) {
  BlockingTuner& tuner = BlockingTuner::of(row_bytes(args), team.size() > 1);
  for (std::int64_t step = 0; step < std::ssize(args.steps);) {
    const std::size_t choice = tuner.choose();
    Blocking blocking = BlockingTuner::blocking(choice);
    const std::int64_t left = std::ssize(args.steps) - step;
    blocking.pass_steps = left / ((left + blocking.pass_steps - 1) / blocking.pass_steps);
    const Pass pass(args, compute, step, blocking, team.size());
    const auto start = std::chrono::steady_clock::now();
    pass.run(team);
    tuner.report(choice, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), pass.cells());
    step += blocking.pass_steps;
  }
}

template void advance_in_tiles(Team&, const AdvanceArgs<float>&, ComputeStrip<float>);
template void advance_in_tiles(Team&, const AdvanceArgs<double>&, ComputeStrip<double>);

}  // namespace yoke::heat::kernels
