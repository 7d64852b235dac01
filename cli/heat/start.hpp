#pragma once

#include "heat/flags.hpp"

namespace yoke::cli {

/// Where a run of `yoke heat` starts and ends.
struct HeatStart {
  /// Opens the inputs on every rank. If --checkpoint holds a later state of the same problem, the run starts from that.
  ///
  /// Throws `InvalidArgument` if the checkpoint is of another problem, or past the run's end. If one rank fails, all
  /// ranks throw its error.
  HeatStart(const HeatFlags& flags, const grid::Machine& machine);

  heat::Problem problem;
  std::int64_t last_step = 0;
  bool has_resumed = false;
};

}  // namespace yoke::cli
