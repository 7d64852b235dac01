#pragma once

#include <vector>

#include "jobs/tables.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::solvate {

/// A starting geometry of the solute, with the reference values that its samples are compared to.
struct Conformer {
  Coordinates solute;  ///< Its centre of mass is at the origin.
  std::vector<double> rotor_angles;
  double vacuum_minimum;
};

/// The system that a run samples: the molecule, its conformers and the settings. The constructor validates them, and
/// they do not change during a run.
struct System {
  System(Molecule given_molecule, const std::vector<Coordinates>& given_conformers, const Settings& given_settings);

  const Conformer& conformer_of(std::size_t chain) const { return conformers[chain % conformers.size()]; }
  /// Returns the number of the chain's `kernels::TorsionCell`.
  std::uint32_t cell_of(std::size_t chain) const {
    return settings.unrestrained ? 0 : static_cast<std::uint32_t>(chain % conformers.size() + 1);
  }
  double thermal_energy() const { return boltzmann_constant * settings.kelvin; }

  Molecule molecule;
  std::vector<Rotor> rotors;
  Settings settings;  ///< These are the ones in effect, as `Sampler::settings` describes.
  ForceFieldTables tables;
  std::vector<Conformer> conformers;              ///< Only the conformers that have a chain.
  std::vector<Coordinates> unsampled_conformers;  ///< They have no chain, but they bound the cells of the others.
  bool began_in_version_1 = false;                ///< Whether the run goes back to a checkpoint of version 1.
};

/// Throws `InvalidArgument` if a field of `goal` is out of range.
void check_goal(const Goal& goal);

}  // namespace yoke::solvate
