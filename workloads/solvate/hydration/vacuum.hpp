#pragma once

#include <stop_token>
#include <vector>

#include "hydration/protocol.hpp"

namespace yoke::solvate {

/// Estimates the share of each cell in vacuum, on the calling thread. Calls with different values of `run` are
/// independent. Throws `Cancelled` soon after a stop is requested.
///
/// The barriers between conformers can be too high for plain dynamics. So this is a Hamiltonian replica exchange, whose
/// upper rungs scale down the solute's nonbonded terms and the torsions in which the conformers differ.
std::vector<double> sample_vacuum_shares(const HydrationSystem& system, std::size_t run, const std::stop_token& stop);

}  // namespace yoke::solvate
