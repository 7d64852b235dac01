#pragma once

// Turns the samples of a hydration run into free energies, shares and errors.

#include "hydration/run_state.hpp"

namespace yoke::solvate {

/// The variance of a result, estimated in two ways.
struct Variance {
  double larger() const { return std::max(of_blocks, of_replicas); }

  double of_blocks = 0;
  double of_replicas = 0;
};

/// The results of the chains of one cell.
struct CellEstimate {
  FreeEnergies energies;
  Variance variance;  ///< That of `energies.free_energy`.
  std::vector<std::vector<double>> overlap;
  Measurement waters_per_volume;
};

/// The results for the molecule.
struct EnsembleEstimate {
  FreeEnergies energies;
  Variance water_variance;  ///< The part of the variance of `energies.free_energy` that comes from the chains.
  std::vector<CellEstimate> cells;
  std::vector<Measurement> shares_in_vacuum;
  std::vector<Measurement> shares_in_water;
};

/// Analyses the first `fraction` of each chain. The round must be complete. Throws `TaskFailed` if the chains of some
/// state have no samples in their cell.
EnsembleEstimate estimate_ensemble(const HydrationSystem& system, const HydrationState& state, double fraction = 1);

}  // namespace yoke::solvate
