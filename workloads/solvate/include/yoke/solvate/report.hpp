#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// A thermal average. What the samples are too few or too alike to define is empty.
struct Estimate {
  std::optional<double> mean;
  std::optional<double> error;      ///< One standard error, from the means of blocks and their correlation.
  std::optional<double> deviation;  ///< Of single samples.
  std::optional<double> effective_samples;
  std::optional<double> r_hat;  ///< Split: over the halves of all chains.
};

/// Over some chains, without their warm-up. Each move gives one sample.
struct Averages {
  std::optional<double> acceptance() const {
    return moves > 0 ? std::optional(static_cast<double>(accepted_moves) / static_cast<double>(moves)) : std::nullopt;
  }

  std::size_t chains = 0;
  std::int64_t steps = 0;
  std::int64_t moves = 0;
  std::int64_t accepted_moves = 0;
  std::int64_t unstable_moves = 0;  ///< Rejected ones whose energy overflowed, or rose by over 1,000 kT.

  Estimate solute_water_coulomb;
  Estimate solute_water_lj;
  Estimate solute_water_energy;  ///< Their sum. It is an interaction energy, and says nothing of entropy.
  Estimate solute_energy;
  Estimate potential_energy;
  Estimate boltzmann_factor;  ///< exp(-ΔH/kT) of the moves, whose mean is 1 in equilibrium.
};

struct RotorReport {
  Rotor rotor;
  double start_angle = 0;
  /// The share of samples that lie over 60° from it.
  double away = 0;
  /// The greater of those of its cosine and sine.
  std::optional<double> r_hat;
  /// The circular standard deviation of its samples. Below 20° they lie in one well, and R-hat does not count.
  double spread = 0;
};

struct ConformerReport {
  Averages averages;
  /// The solute's energy at the minimum in vacuum that is nearest to the conformer.
  double vacuum_minimum = 0;
  /// The solute's energy above that. Heat alone accounts for about kT/2 for each vibration.
  Estimate strain;
  std::int64_t environments = 0;
  bool energies_converged = false;
  bool torsions_converged = false;
  std::vector<RotorReport> rotors;
  /// Those with a rotor away in over 5% of their samples.
  std::vector<std::size_t> departed_chains;
};

/// The means of consecutive samples. A chain has at most 512 of them, however long it is.
struct TracePoint {
  double step = 0;  ///< About the middle one of theirs.
  double potential_energy = 0;
  double solute_water_energy = 0;
};

struct Report {
  Averages overall;
  /// Those that have a chain. Chain k samples conformer k modulo their number.
  std::vector<ConformerReport> conformers;
  std::vector<std::vector<TracePoint>> traces;  ///< By chain.
  /// In plain words, with conformers, chains and atoms counted from 1.
  std::vector<std::string> warnings;
};

}  // namespace yoke::solvate
