#include "jobs/system.hpp"

#include <fmt/format.h>

#include "jobs/checks.hpp"
#include "jobs/droplet.hpp"
#include "jobs/rotors.hpp"
#include "jobs/vacuum_minimum.hpp"

namespace yoke::solvate {
namespace {

constexpr double max_steps = 1e12;

Settings checked_settings(Settings settings, std::size_t conformers) {
  if (conformers == 0) throw InvalidArgument("there is no conformer to sample");
  if (settings.chains == 0 && conformers > max_chains) {
    throw InvalidArgument(
        fmt::format("there are {} conformers, and a run takes {}; split them up", conformers, max_chains));
  }
  if (settings.chains == 0) settings.chains = std::min(4 * conformers, max_chains);
  check_range("the number of waters", settings.waters, 0, max_waters);
  check_range("the number of chains", settings.chains, 1, max_chains);
  check_range("the temperature in K", settings.kelvin, 1, 10'000);
  check_range("the time step in fs", settings.time_step, 0.001, 100);
  check_range("the number of steps in a trajectory", settings.trajectory_steps, 1, kernels::max_move_steps / 2.0);
  check_range("the number of steps to warm up", settings.warm_up_steps, 0, max_steps);
  check_range("the number of moves between frames", settings.frame_every, 0, max_steps);
  return settings;
}

}  // namespace

System::System(Molecule given_molecule, const std::vector<Coordinates>& given_conformers,
               const Settings& given_settings)
    : molecule(std::move(given_molecule)),
      rotors(watched_torsions_of(molecule)),
      settings(checked_settings(given_settings, given_conformers.size())),
      tables(molecule, settings.waters, {settings.precision}) {
  if (given_conformers.size() == 1 || rotors.empty()) settings.unrestrained = true;
  const std::vector<Coordinates> solutes = centred_solutes(molecule, given_conformers);
  for (const Coordinates& solute : solutes) {
    if (conformers.size() == settings.chains) {
      unsampled_conformers.push_back(solute);
      continue;
    }
    std::vector<double> angles;
    for (const Rotor& rotor : rotors) angles.push_back(rotor.angle_in(solute));
    conformers.push_back({solute, angles, vacuum_minimum(tables, solute).energy});
  }
  if (!settings.unrestrained) tables.add_cells(rotors, solutes);
}

void check_goal(const Goal& goal) {
  if (goal.steps) check_range("the number of steps", *goal.steps, 1, max_steps);
  check_range("the error to reach", goal.error, 1e-9, 1e9);
  check_range("the number of steps in an environment", goal.environment_steps, 1, max_steps);
  check_range("the number of environments", goal.max_environments, 1, 1e6);
}

}  // namespace yoke::solvate
