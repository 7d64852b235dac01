#pragma once

#include <vector>

#include "jobs/tables.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::solvate {

struct Conformer {
  Coordinates solute;  ///< Centred.
  std::vector<double> rotor_angles;
  double vacuum_minimum;
};

/// What a run is about, checked. It never changes.
struct System {
  System(Molecule given_molecule, const std::vector<Coordinates>& given_conformers, const Settings& given_settings);

  const Conformer& conformer_of(std::size_t chain) const { return conformers[chain % conformers.size()]; }
  double thermal_energy() const { return boltzmann_constant * settings.kelvin; }

  Molecule molecule;
  std::vector<Rotor> rotors;
  Settings settings;  ///< With the number of chains worked out.
  ForceFieldTables tables;
  std::vector<Conformer> conformers;  ///< Those that have a chain.
  std::size_t unsampled_conformers;
};

/// Throws `InvalidArgument`.
void check_goal(const Goal& goal);

}  // namespace yoke::solvate
