#pragma once

// The free energy of moving a molecule from the gas into water, and the populations of its conformers.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "yoke/control.hpp"
#include "yoke/export.h"
#include "yoke/pool.hpp"
#include "yoke/sink.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::solvate {

inline constexpr std::size_t min_box_waters = 300;
inline constexpr std::size_t max_hydration_conformers = 100;
inline constexpr std::size_t max_replicas = 64;

/// The settings that determine the samples. With the same settings, devices of one kind of processor give
/// bit-identical results.
struct YOKE_API HydrationSettings {
  /// Throws `InvalidArgument` if a field is out of range.
  void check() const;

  /// The number of waters in the box. By default it is `min_box_waters`, or as many as a long solute needs.
  std::optional<std::size_t> waters;
  /// The number of independent chains for each state and conformer. It must be at least 2.
  std::size_t replicas = 3;
  std::uint64_t seed = 1;
  double kelvin = 298.15;
};

/// Says when a run stops. A run may be resumed with a different goal.
struct YOKE_API HydrationGoal {
  /// Throws `InvalidArgument` if a field is out of range.
  void check() const;

  /// The standard error to reach, in kcal/mol: for the molecule, and for each conformer with a share in water of at
  /// least a tenth. A conformer with a smaller share may have a larger error.
  double error = 0.1;
  /// The run gives up once all chains together have simulated about this much.
  double max_nanoseconds = 1000;
};

/// A result and its standard error.
struct Measurement {
  double mean = 0;
  double error = 0;
};

/// A hydration free energy in kcal/mol. It is the sum of its two parts.
struct FreeEnergies {
  Measurement free_energy;
  Measurement charging;  ///< Of turning on the solute's charges in water.
  Measurement vdw;       ///< Of putting the uncharged solute into water.
};

/// The results for one conformer, which stands for its cell of torsion space.
struct HydratedConformer : FreeEnergies {
  Measurement share_in_vacuum;
  Measurement share_in_water;
  /// An earlier conformer of which this is a copy, a mirror image or a symmetric equivalent. Such conformers are
  /// simulated once, and divide their share equally.
  std::optional<std::size_t> same_as;
  double nanoseconds = 0;
  /// Whether the run added this conformer, because a high barrier separates it from the given ones.
  bool is_added = false;
  Coordinates coordinates;
};

/// The molecule's free energy from the first part of each chain.
struct ConvergencePoint {
  double nanoseconds = 0;
  Measurement free_energy;
};

struct HydrationReport : FreeEnergies {
  bool converged = false;
  /// Two estimates of the error that the sampling in water leaves in `free_energy`: from the autocorrelation of the
  /// samples, and from the differences between replicas. `free_energy.error` counts the larger.
  double block_error = 0;
  double replica_error = 0;
  std::vector<HydratedConformer> conformers;  ///< The given conformers in their order, and then the added ones.

  std::vector<Coupling> states;
  /// The probability that a sample of one state could have come from another, as a row for each state. It is that of
  /// the conformer with the largest share in water.
  std::vector<std::vector<double>> overlap;
  double min_overlap = 0;  ///< The smallest overlap of neighbouring states, in any conformer.
  std::vector<ConvergencePoint> convergence;

  std::size_t waters = 0;
  Measurement water_density;  ///< In g/cm³, from the state in which the solute is decoupled.
  double nanoseconds = 0;
  /// Warnings for the user to read. They number conformers and atoms from 1.
  std::vector<std::string> warnings;
};

/// How far a run has come.
struct HydrationProgress {
  double nanoseconds = 0;  ///< The time simulated by all chains, including their warm-up.
  /// The value that `nanoseconds` will probably have at the end, judging by the error so far.
  double expected_nanoseconds = 0;
  std::optional<Measurement> free_energy;  ///< The latest estimate.
  /// The mean energy of a water with the others in the latest segment, in kcal/mol. Liquid TIP3P has about -9.5.
  std::optional<double> water_energy;
  double seconds = 0;                   ///< The time spent in `run`, including that before a resumed checkpoint.
  std::size_t distinct_conformers = 0;  ///< Each is simulated separately.
  std::size_t added_conformers = 0;     ///< How many of those were not given.
};

/// Computes the hydration free energy of a neutral molecule at 1 atm, in a periodic box of rigid TIP3P water.
///
/// Chains of Langevin dynamics sample 16 states, in which first the solute's charges and then its Lennard-Jones terms
/// with the water are turned off. MBAR gives the states' free energies.
///
/// With one conformer nothing restrains the solute. Several conformers divide torsion space into cells, which are
/// simulated separately and weighted by their populations in vacuum. A conformer that lies behind a high barrier, such
/// as the other form of a carboxylic acid, is added to the given ones.
class YOKE_API Hydration {
 public:
  /// Sets up the chains. Any waters in `conformers` are ignored.
  ///
  /// Throws `InvalidArgument` if a setting is out of range, if the molecule has a net charge, or if a conformer does
  /// not match the molecule or is another stereoisomer than the first.
  Hydration(Molecule molecule, const std::vector<Coordinates>& conformers, const HydrationSettings& settings = {});
  Hydration(Hydration&&) noexcept;
  Hydration& operator=(Hydration&&) noexcept;
  ~Hydration();

  /// Samples on the devices of `pool`, blocks until `goal` is met, and returns the results. `control.on_progress` may
  /// use this object's const functions.
  ///
  /// If a device is lost, its work runs again on another. Throws `DeviceLost` when no device is left, and `TaskFailed`
  /// if the dynamics is unstable. After any exception the object is still valid, and `run` may be called again.
  HydrationReport run(const Pool& pool, const HydrationGoal& goal = {}, const Control& control = {});

  HydrationProgress progress() const;

  /// Writes the state of all chains, from which `resume` can continue.
  void write_checkpoint(const Sink& sink) const;
  /// Replaces the state of all chains by that in a checkpoint file.
  ///
  /// Throws `BadInput` if the file is damaged, and `InvalidArgument` if it was written for a different molecule,
  /// different conformers or different settings.
  void resume(const std::string& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace yoke::solvate
