#include "yoke/solvate/energy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "hydration/box_tables.hpp"
#include "jobs/checks.hpp"
#include "jobs/tables.hpp"

namespace yoke::solvate {
namespace {

Evaluation evaluate_in_droplet(const Device& device, const Molecule& molecule, const Coordinates& coordinates,
                               const EnergyOptions& options) {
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

Evaluation evaluate_in_box(const Device& device, const Molecule& molecule, const Coordinates& coordinates,
                           const PeriodicBox& box) {
  check_range("the box's edge in angstroms", box.edge, 2 * box_cutoff, 1000);
  check_range("the coupling of the charges", box.coupling.charge, 0, 1);
  check_range("the coupling of the Lennard-Jones terms", box.coupling.lennard_jones, 0, 1);
  const Coordinates solute(coordinates.begin(), coordinates.begin() + std::ssize(molecule.atoms));
  if (coordinates.size() == solute.size())
    throw InvalidArgument("a periodic box needs waters after the solute's atoms");
  BoxTables tables(molecule, (coordinates.size() - solute.size()) / 3);
  const kernels::SystemShape& shape = tables.shape.system;
  const Buffer<double> forces = device.allocate<double>(shape.size());
  Energy energy =
      device
          .run(kernels::box_evaluate_kernel(tables.shape, std::move(tables.parameters), std::move(tables.term_atoms),
                                            box, to_soa(shape, coordinates), forces))
          .at(0);
  std::copy_n(evaluate_in_droplet(device, molecule, solute, {}).energy.terms.begin(), Energy::solute_terms,
              energy.terms.begin());
  return {energy, from_soa(shape, device.download(forces).get().data())};
}

}  // namespace

Evaluation evaluate(const Device& device, const Molecule& molecule, const Coordinates& coordinates,
                    const EnergyOptions& options) {
  check_molecule(molecule);
  check_coordinates(molecule, coordinates);
  return options.box ? evaluate_in_box(device, molecule, coordinates, *options.box)
                     : evaluate_in_droplet(device, molecule, coordinates, options);
}

}  // namespace yoke::solvate
