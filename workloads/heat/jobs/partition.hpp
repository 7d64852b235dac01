#pragma once

#include "yoke/grid/layout.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::heat {

/// Says how a grid is split into slabs, and how often they exchange their halos.
struct Partition {
  /// Throws `InvalidArgument` if the schedule is invalid, and `OutOfMemory` if a device's memory budget is too small.
  static Partition of(const grid::Machine& machine, const Problem& problem, const Schedule& schedule);

  grid::Layout<3> layout;
  Halo halo;
  std::int64_t exchange_every;
  std::int64_t depth;  ///< The number of planes in a halo.
};

}  // namespace yoke::heat
