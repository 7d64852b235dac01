#pragma once

// The results of a sampling run, as `Sampler::report` returns them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// A thermal average with its statistics. A field is empty if the samples are too few or too alike to define it.
struct Estimate {
  std::optional<double> mean;
  std::optional<double> error;      ///< The standard error of the mean, from block means and their autocorrelation.
  std::optional<double> deviation;  ///< The standard deviation of single samples.
  std::optional<double> effective_samples;
  std::optional<double> r_hat;  ///< The split R-hat of Gelman and Rubin, over the halves of all chains.
};

/// The averages over a group of chains, without their warm-up. Each Monte Carlo move gives one sample.
struct Averages {
  /// Returns the fraction of moves that were accepted, or nothing if there were no moves.
  std::optional<double> acceptance() const {
    return moves > 0 ? std::optional(static_cast<double>(accepted_moves) / static_cast<double>(moves)) : std::nullopt;
  }

  std::size_t chains = 0;
  std::int64_t steps = 0;
  std::int64_t moves = 0;
  std::int64_t accepted_moves = 0;
  std::int64_t unstable_moves = 0;  ///< Rejected moves whose energy overflowed, or rose by over 1,000 kT.
  std::int64_t outside_moves = 0;   ///< Other rejected moves, which ended outside their conformer's cell.

  Estimate solute_water_coulomb;
  Estimate solute_water_lj;
  Estimate solute_water_energy;  ///< The sum of those two. It is an interaction energy, not a free energy.
  Estimate solute_energy;
  Estimate potential_energy;
  /// exp(-ΔH/kT) of the moves, or 1 for those that ended outside their cell. Its mean is 1 in equilibrium.
  Estimate boltzmann_factor;
};

/// How one rotatable bond behaved in the chains of one conformer.
struct RotorReport {
  Rotor rotor;
  /// The dihedral angle in the conformer as it was given.
  double start_angle = 0;
  /// The fraction of samples that are more than 60° from `start_angle`.
  double away = 0;
  /// The R-hat of the angle's cosine or of its sine, whichever is larger.
  std::optional<double> r_hat;
  /// The circular standard deviation of the angle. Below 20° the samples lie in one well, and `r_hat` is ignored.
  double spread = 0;
  /// The number of samples of the angle. It is less than the number of moves if the run goes back to a checkpoint of
  /// version 1 that did not have this rotor.
  std::int64_t samples = 0;
};

/// The results of the chains that started from one conformer.
struct ConformerReport {
  Averages averages;
  /// The solute's energy at the local minimum in vacuum that is nearest to the conformer.
  double vacuum_minimum = 0;
  /// The solute's energy above `vacuum_minimum`. Thermal motion alone adds about kT/2 for each vibrational mode.
  Estimate strain;
  /// The number of environments, or freshly built droplets, that each chain has used.
  std::int64_t environments = 0;
  bool energies_converged = false;
  bool torsions_converged = false;
  std::vector<RotorReport> rotors;
  /// The chains that left the conformer: in over 5% of their samples, some rotor was more than 60° from its start.
  std::vector<std::size_t> departed_chains;
  /// In a restrained run, the first earlier conformer whose rotors are all within 30° of this one's.
  std::optional<std::size_t> duplicate_of;
};

/// The mean energies of a block of consecutive samples. A chain's trace has at most 512 points, however long it runs.
struct TracePoint {
  double step = 0;  ///< The approximate step at the middle of the block.
  double potential_energy = 0;
  double solute_water_energy = 0;
};

struct Report {
  Averages overall;
  /// One report for each conformer that has a chain. With n conformers, chain k samples conformer k modulo n.
  std::vector<ConformerReport> conformers;
  std::vector<std::vector<TracePoint>> traces;  ///< One energy trace for each chain.
  /// Warnings for the user to read. They number conformers, chains and atoms from 1.
  std::vector<std::string> warnings;
};

}  // namespace yoke::solvate
