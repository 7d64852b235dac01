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
  Tables tables(molecule, (coordinates.size() - molecule.atoms.size()) / 3, options);
  const kernels::Shape& shape = tables.shape;
  const Buffer<double> forces = device.allocate<double>(shape.size());
  const std::vector<kernels::Tally> tally = device.run(kernels::evaluate_kernel(
      shape, std::move(tables.numbers), std::move(tables.members), laid_out(shape, coordinates), forces));
  return {tally.at(0).energy, points_in(shape, device.download(forces).get().data())};
}

}  // namespace yoke::solvate
