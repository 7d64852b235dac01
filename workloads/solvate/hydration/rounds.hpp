#pragma once

#include "hydration/estimates.hpp"

namespace yoke::solvate {

/// What a run should do after a complete round.
struct RoundPlan {
  bool is_converged = false;
  Round next;  ///< It equals the last round if the run has converged, or may not grow.
  /// The time that all chains will probably have simulated at the end of the run.
  double expected_nanoseconds = 0;
};

RoundPlan plan_next_round(const HydrationSystem& system, const Round& last, const EnsembleEstimate& estimate,
                          const HydrationGoal& goal);

}  // namespace yoke::solvate
