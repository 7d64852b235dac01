#pragma once

#include <span>

#include "jobs/chain.hpp"

namespace yoke::solvate {

/// If its energies have not converged, and more samples could mend that.
bool needs_fresh_water(const System& system, const Goal& goal, std::span<const Chain> chains, std::size_t conformer);

Report report_on(const System& system, const Goal& goal, std::span<const Chain> chains);

}  // namespace yoke::solvate
