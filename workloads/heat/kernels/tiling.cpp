#include "kernels/tiling.hpp"

#include <algorithm>
#include <chrono>

#include "kernels/blocking.hpp"

namespace yoke::heat::kernels {
namespace {

constexpr std::int64_t least_tile_rows = 8;
constexpr std::int64_t least_cells_between_signals = 50'000;

std::int64_t rounded_up(std::int64_t count, std::int64_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// Of all arrays.
template <class Real>
std::int64_t row_bytes(const Job<Real>& job) {
  const std::int64_t arrays = 2 + (job.conductivity.data ? 1 : 0) + (job.source.data ? 1 : 0);
  return arrays * job.scheme.shape.pitch * std::int64_t{sizeof(Real)};
}

template <class Real>
class Pass {
 public:
  Pass(const Job<Real>& job, ComputeStrip<Real> compute, std::int64_t first_step, const Blocking& blocking,
       unsigned members)
      : job_(job),
        shape_(job.scheme.shape),
        compute_(compute),
        first_step_(first_step),
        steps_(blocking.pass_steps),
        // Where y is periodic, each step begins a row later. It then ends beyond the last, on rows that are ready.
        drift_(job.scheme.y_low == Edge::periodic ? 1 : 0) {
    for (std::int64_t step = 0; step < steps_; ++step) {
      const Planes& planes = planes_of(step);
      if (planes.empty()) continue;
      cells_ += static_cast<double>(planes.count()) * static_cast<double>(shape_.plane_elements());
      const bool is_first = fronts_.empty();
      fronts_ = {is_first ? planes.begin + step : std::min(fronts_.begin, planes.begin + step),
                 is_first ? planes.end + step : std::max(fronts_.end, planes.end + step)};
    }
    const std::int64_t rows = shape_.ny - 2 + (steps_ - 1) * (1 + drift_);
    const std::int64_t fitting =
        std::max(blocking.front_bytes / (steps_ + 1 + front_planes) / row_bytes(job), least_tile_rows);
    const std::int64_t tiles = rounded_up((rows + fitting - 1) / fitting, members);
    tile_rows_ = (rows + tiles - 1) / tiles;
    tiles_ = (rows + tile_rows_ - 1) / tile_rows_;
  }

  double cells() const { return cells_; }

  void run(Team& team) const {
    const std::int64_t together =
        rounded_up(1 + least_cells_between_signals / (steps_ * tile_rows_ * shape_.nx), front_planes);
    team.wavefront(
        tiles_, (fronts_.count() + together - 1) / together, [&](std::size_t tile, std::size_t group, unsigned) {
          team.throw_if_cancelled();
          const std::int64_t first = fronts_.begin + static_cast<std::int64_t>(group) * together;
          for (std::int64_t front = first; front < std::min(first + together, fronts_.end); front += front_planes) {
            run_front(1 + static_cast<std::int64_t>(tile) * tile_rows_, front);
          }
        });
  }

 private:
  const Planes& planes_of(std::int64_t step) const { return job_.steps[first_step_ + step]; }

  void run_front(std::int64_t tile_row, std::int64_t front) const {
    Lookahead lookahead = lookahead_for(tile_row, front + front_planes);
    const std::int64_t rows = shape_.ny - 2;
    for (std::int64_t step = 0; step < steps_; ++step) {
      const Planes planes{std::max(front - step, planes_of(step).begin),
                          std::min(front + front_planes - step, planes_of(step).end)};
      if (planes.empty()) continue;
      const std::int64_t end = std::min(tile_row + tile_rows_ - step, 1 + rows + drift_ * step);
      for (std::int64_t row = std::max(tile_row - step, 1 + drift_ * step); row < end;) {
        const std::int64_t first = 1 + (row - 1) % rows;
        const std::int64_t count = std::min(end - row, 1 + rows - first);
        compute_(job_, {static_cast<std::size_t>(first_step_ + step), planes, first, first + count}, lookahead);
        row += count;
      }
    }
  }

  /// Only the first step of a front meets planes that are not in the cache.
  Lookahead lookahead_for(std::int64_t tile_row, std::int64_t front) const {
    const Planes& planes = planes_of(0);
    const std::int64_t first = std::clamp<std::int64_t>(tile_row - steps_, 0, shape_.ny - 1);
    const std::int64_t rows = std::min(tile_row + tile_rows_ + 1, shape_.ny) - first;
    if (planes.empty()) return {};
    Lookahead lookahead{.bytes = rows * shape_.pitch * std::int64_t{sizeof(Real)}};
    lookahead.bytes_per_row = lookahead.bytes / (steps_ * tile_rows_ * front_planes) + 1;
    const auto start = [&](std::size_t buffer, std::int64_t z) {
      return reinterpret_cast<const char*>(job_.buffers[buffer].plane(z) + first * shape_.pitch);
    };
    for (std::int64_t plane = 0; plane < front_planes; ++plane) {
      const std::int64_t z = std::clamp(front + plane, planes.begin, planes.end - 1);
      lookahead.rows[2 * plane] = start(first_step_ % 2, job_.scheme.plane_after(z));
      lookahead.rows[2 * plane + 1] = start(1 - first_step_ % 2, z);
    }
    return lookahead;
  }

  const Job<Real>& job_;
  const Shape& shape_;
  ComputeStrip<Real> compute_;
  std::int64_t first_step_;
  std::int64_t steps_;
  std::int64_t drift_;
  Planes fronts_;
  double cells_ = 0;
  std::int64_t tile_rows_ = 0;
  std::int64_t tiles_ = 0;
};

}  // namespace

template <class Real>
void advance_in_tiles(Team& team, const Job<Real>& job, ComputeStrip<Real> compute) {
  BlockingTrials& trials = BlockingTrials::of(row_bytes(job), team.size() > 1);
  for (std::int64_t step = 0; step < std::ssize(job.steps);) {
    const std::size_t choice = trials.choose();
    Blocking blocking = BlockingTrials::blocking(choice);
    const std::int64_t left = std::ssize(job.steps) - step;
    blocking.pass_steps = left / ((left + blocking.pass_steps - 1) / blocking.pass_steps);
    const Pass pass(job, compute, step, blocking, team.size());
    const auto start = std::chrono::steady_clock::now();
    pass.run(team);
    trials.report(choice, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                  pass.cells());
    step += blocking.pass_steps;
  }
}

template void advance_in_tiles(Team&, const Job<float>&, ComputeStrip<float>);
template void advance_in_tiles(Team&, const Job<double>&, ComputeStrip<double>);

}  // namespace yoke::heat::kernels
