#include "jobs/droplet.hpp"

#include <algorithm>

#include "jobs/checks.hpp"
#include "jobs/tables.hpp"
#include "kernels/random.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

/// Returns three orthonormal axes with a uniformly random orientation.
std::array<Vector3, 3> random_axes(const kernels::Move& move, std::uint32_t draw) {
  const auto unit = [](const Vector3& vector) { return vector * (1 / length_of(vector)); };
  const Vector3 first = unit(vector_to(kernels::normals(move, draw)));
  const Vector3 second = unit(first.cross(vector_to(kernels::normals(move, draw + 1))));
  return {first, second, first.cross(second)};
}

/// Returns the sites of a randomly rotated and shifted cubic lattice that are within `radius` and clear of the solute.
std::vector<Vector3> free_sites(const Molecule& molecule, const Coordinates& solute, const kernels::Move& move,
                                double radius) {
  const double spacing = std::cbrt(water_volume);
  const std::array<Vector3, 3> axes = random_axes(move, kernels::for_lattice);
  const std::array<double, 4> shift = kernels::uniforms(move, kernels::for_lattice + 2);
  const auto is_free = [&](const Vector3& site) {
    for (std::size_t atom = 0; atom < solute.size(); ++atom) {
      if (length_of(site - vector_to(solute[atom])) < clearance_of(molecule.atoms[atom])) return false;
    }
    return true;
  };
  std::vector<Vector3> sites;
  const int reach = static_cast<int>(radius / spacing) + 1;
  for (int i = -reach; i <= reach; ++i) {
    for (int j = -reach; j <= reach; ++j) {
      for (int k = -reach; k <= reach; ++k) {
        const Vector3 site = (axes[0] * (i + shift[0]) + axes[1] * (j + shift[1]) + axes[2] * (k + shift[2])) * spacing;
        if (length_of(site) < radius && is_free(site)) sites.push_back(site);
      }
    }
  }
  return sites;
}

}  // namespace

Coordinates centred(const Molecule& molecule, const Coordinates& conformer) {
  Vector3 moment{};
  double mass = 0;
  for (std::size_t atom = 0; atom < molecule.atoms.size(); ++atom) {
    moment = moment + vector_to(conformer[atom]) * molecule.atoms[atom].mass;
    mass += molecule.atoms[atom].mass;
  }
  Coordinates solute(molecule.atoms.size());
  for (std::size_t atom = 0; atom < solute.size(); ++atom) {
    solute[atom] = point_at(vector_to(conformer[atom]) - moment * (1 / mass));
  }
  return solute;
}

std::vector<Coordinates> centred_solutes(const Molecule& molecule, const std::vector<Coordinates>& conformers) {
  std::vector<Coordinates> solutes;
  for (Coordinates solute : conformers) {
    solute.resize(std::min(solute.size(), molecule.atoms.size()));
    try {
      check_coordinates(molecule, solute);
      check_bonds(molecule, solute, conformer_slack);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(fmt::format("conformer {}: {}", solutes.size() + 1, error.what()));
    }
    solutes.push_back(centred(molecule, solute));
  }
  return solutes;
}

double clearance_of(const Atom& atom) { return std::clamp(0.8 * (atom.sigma + tip3p::sigma) / 2, 2.0, 3.5); }

void add_water(const Vector3& oxygen, const kernels::Move& move, std::uint32_t water, Coordinates& coordinates) {
  const std::array<Vector3, 3> axes = random_axes(move, kernels::for_first_water + 2 * water);
  const Vector3 second_arm = axes[0] * std::cos(tip3p::angle) + axes[1] * std::sin(tip3p::angle);
  for (const Vector3& arm : {Vector3{}, axes[0], second_arm})
    coordinates.push_back(point_at(oxygen + arm * tip3p::bond_length));
}

Coordinates build_droplet(const Molecule& molecule, const Coordinates& solute, const kernels::SystemShape& shape,
                          const kernels::Move& move) {
  std::vector<Vector3> sites;
  for (double radius = shape.wall_radius + 1; sites.size() < shape.waters; radius *= 1.2) {
    sites = free_sites(molecule, solute, move, radius);
  }
  std::ranges::stable_sort(sites, {}, length_of);
  Coordinates droplet = solute;
  for (std::uint32_t water = 0; water < shape.waters; ++water) add_water(sites[water], move, water, droplet);
  return droplet;
}

}  // namespace yoke::solvate
