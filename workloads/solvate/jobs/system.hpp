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
/// they never change.
struct System {
  System(Molecule given_molecule, const std::vector<Coordinates>& given_conformers, const Settings& given_settings);

  const Conformer& conformer_of(std::size_t chain) const { return conformers[chain % conformers.size()]; }
  double thermal_energy() const { return boltzmann_constant * settings.kelvin; }

  Molecule molecule;
  std::vector<Rotor> rotors;
  Settings settings;  ///< `chains` holds the actual number, never 0.
  ForceFieldTables tables;
  std::vector<Conformer> conformers;  ///< Only the conformers that have a chain.
  std::size_t unsampled_conformers;
};

/// Throws `InvalidArgument` if a field of `goal` is out of range.
void check_goal(const Goal& goal);

}  // namespace yoke::solvate
