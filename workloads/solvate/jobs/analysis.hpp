#pragma once

#include <span>

#include "jobs/chain.hpp"

namespace yoke::solvate {

/// Returns whether the conformer's energies have not converged, and sampling in new droplets could change that.
bool needs_fresh_water(const System& system, const Goal& goal, std::span<const Chain> chains, std::size_t conformer);

/// Computes the averages, convergence tests and warnings from the samples that the chains hold.
Report report_on(const System& system, const Goal& goal, std::span<const Chain> chains);

}  // namespace yoke::solvate
