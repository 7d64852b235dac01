#pragma once

#include "yoke/grid/layout.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::heat {

/// How a problem is cut into slabs, and how often those exchange halos.
struct Partition {
  /// Throws `InvalidArgument` for a schedule that cannot be, and `OutOfMemory` if a device's budget is too small.
  static Partition of(const grid::Machine& machine, const Problem& problem, const Schedule& schedule);

  grid::Layout<3> layout;
  Halo halo;
  std::int64_t exchange_every;
  std::int64_t depth;  ///< Of a halo, in planes.
};

}  // namespace yoke::heat
