#include "yoke/solvate/energy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "jobs/checks.hpp"
#include "jobs/tables.hpp"

namespace yoke::solvate {

Evaluation evaluate(const Device& device, const Molecule& molecule, const Coordinates& coordinates,
                    const EnergyOptions& options) {
  check_molecule(molecule);
  check_coordinates(molecule, coordinates);
  if (options.wall_radius && !(std::isfinite(*options.wall_radius) && *options.wall_radius > 0)) {
    throw InvalidArgument(fmt::format("the wall's radius is {}; it must be a positive number", *options.wall_radius));
  }
  ForceFieldTables tables(molecule, (coordinates.size() - molecule.atoms.size()) / 3, options);
  const kernels::SystemShape& shape = tables.shape;
  const Buffer<double> forces = device.allocate<double>(shape.size());
  const std::vector<kernels::Energies> energies = device.run(kernels::evaluate_kernel(
      shape, std::move(tables.parameters), std::move(tables.term_atoms), to_soa(shape, coordinates), forces));
  return {energies.at(0).energy, from_soa(shape, device.download(forces).get().data())};
}

}  // namespace yoke::solvate
