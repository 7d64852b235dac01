#pragma once

#include "hydration/estimates.hpp"

namespace yoke::solvate {

/// Returns the results of a run whose round is complete. `estimate` is that of all its samples.
HydrationReport hydration_report(const HydrationSystem& system, const HydrationState& state,
                                 const EnsembleEstimate& estimate, bool is_converged);

}  // namespace yoke::solvate
