// The reference back end of the box, which the others are tested against. It has the textbook formulas in double
// precision, and is never optimised.

#include <cmath>

#include "kernels/box/backends.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate::kernels {
namespace {

/// Goes through the pairs one at a time. It adds their forces unless `forces` is null, and sums their energies.
class ReferencePairs {
 public:
  ReferencePairs(const BoxView& box, const BoxPositions& at, double* forces)
      : box_(box), shape_(box.shape.system), cutoff_(box.shape.cutoff), at_(at), forces_(forces) {}

  PairEnergy add_waters() {
    for (std::size_t water = 0; water < shape_.waters; ++water) {
      for (std::size_t other = 0; other < water; ++other) {
        shifted_lennard_jones(shape_.water_slot(0, water), shape_.water_slot(0, other));
        for (std::size_t pair = 0; pair < 9; ++pair) {
          reaction_field(shape_.water_slot(pair / 3, water), shape_.water_slot(pair % 3, other),
                         charge_of_site(pair / 3) * charge_of_site(pair % 3));
        }
      }
    }
    return energy_;
  }

  PairEnergy add_solute(const Coupling& coupling) {
    const auto charge = [&](std::size_t atom) {
      return coupling.charge * box_.force_field.of_atom(TableLayout::charge, atom);
    };
    for (std::size_t atom = 0; atom < shape_.solute_atoms; ++atom) {
      for (std::size_t water = 0; water < shape_.waters; ++water) {
        soft_core(atom, shape_.water_slot(0, water), coupling);
        for (std::size_t site = 0; site < 3; ++site) {
          reaction_field(atom, shape_.water_slot(site, water), charge(atom) * charge_of_site(site));
        }
      }
      energy_.coulomb -= coulomb_constant * charge(atom) * charge(atom) * 0.75 / cutoff_;
      for (std::size_t other = 0; other < atom; ++other) own_field(atom, other, charge(atom) * charge(other));
    }
    return energy_;
  }

 private:
  static double charge_of_site(std::size_t site) { return (site == 0 ? -2 : 1) * tip3p::hydrogen_charge; }

  Vector3 direct(std::size_t i, std::size_t j) const {
    return vector_at(at_.positions, shape_.slots(), i) - vector_at(at_.positions, shape_.slots(), j);
  }
  Vector3 nearest(std::size_t i, std::size_t j) const {
    const auto [x, y, z] = direct(i, j);
    return {std::remainder(x, at_.edge), std::remainder(y, at_.edge), std::remainder(z, at_.edge)};
  }
  static double distance(const Vector3& apart) { return std::sqrt(std::max(apart.dot(apart), min_square)); }

  /// Adds the forces of a term whose derivative by the distance is `slope`.
  void add_forces(std::size_t i, std::size_t j, const Vector3& apart, double slope) const {
    if (!forces_) return;
    add_at(forces_, shape_.slots(), i, apart * (-slope / distance(apart)));
    add_at(forces_, shape_.slots(), j, apart * (slope / distance(apart)));
  }

  void reaction_field(std::size_t i, std::size_t j, double charges) {
    const double r = distance(nearest(i, j));
    if (r >= cutoff_) return;
    energy_.coulomb += coulomb_constant * charges * (1 / r + r * r / (2 * std::pow(cutoff_, 3)) - 1.5 / cutoff_);
    add_forces(i, j, nearest(i, j), coulomb_constant * charges * (r / std::pow(cutoff_, 3) - 1 / (r * r)));
  }

  void own_field(std::size_t i, std::size_t j, double charges) {
    const double r = distance(direct(i, j));
    const bool is_near = r < cutoff_;
    energy_.coulomb +=
        coulomb_constant * charges * (is_near ? r * r / (2 * std::pow(cutoff_, 3)) - 1.5 / cutoff_ : -1 / r);
    add_forces(i, j, direct(i, j), coulomb_constant * charges * (is_near ? r / std::pow(cutoff_, 3) : 1 / (r * r)));
  }

  void shifted_lennard_jones(std::size_t i, std::size_t j) {
    const double r = distance(nearest(i, j));
    if (r >= cutoff_) return;
    const double repulsive = tip3p::repulsion / std::pow(r, 12);
    const double attractive = tip3p::dispersion / std::pow(r, 6);
    energy_.lennard_jones += repulsive - attractive - box_.water_shift();
    add_forces(i, j, nearest(i, j), (6 * attractive - 12 * repulsive) / r);
  }

  void soft_core(std::size_t atom, std::size_t oxygen, const Coupling& coupling) {
    const double r = distance(nearest(atom, oxygen));
    const double repulsion = coupling.lennard_jones * box_.force_field.of_atom(TableLayout::repulsion, atom);
    const double dispersion = coupling.lennard_jones * box_.force_field.of_atom(TableLayout::dispersion, atom);
    const double u = 1 / (box_.soft_core(atom, coupling) + std::pow(r, 6));
    const double energy = repulsion * u * u - dispersion * u;
    const double slope = (2 * repulsion * u - dispersion) * (-6 * std::pow(r, 5) * u * u);

    const double span = std::pow(cutoff_, 2) - std::pow(cutoff_ - switch_width, 2);
    const double t = std::clamp((cutoff_ * cutoff_ - r * r) / span, 0.0, 1.0);
    const double factor = t * t * (3 - 2 * t);
    energy_.lennard_jones += factor * energy;
    add_forces(atom, oxygen, nearest(atom, oxygen), factor * slope - energy * 6 * t * (1 - t) * 2 * r / span);
  }

  const BoxView& box_;
  const SystemShape& shape_;
  double cutoff_;
  BoxPositions at_;
  double* forces_;
  PairEnergy energy_;
};

/// Moves the waters, and makes them rigid again by iterating SHAKE.
void shake_waters(const SystemShape& shape, const BoxState& state, const double* forces, double kick, double drift) {
  constexpr std::array masses{light_oxygen_mass, heavy_hydrogen_mass, heavy_hydrogen_mass};
  const std::array lengths{tip3p::bond_length, 2 * tip3p::bond_length * std::sin(tip3p::angle / 2), tip3p::bond_length};
  for (std::size_t water = 0; water < shape.waters; ++water) {
    std::array<Vector3, 3> before{};
    std::array<Vector3, 3> after{};
    for (std::size_t site = 0; site < 3; ++site) {
      const auto of = [&](const double* array) { return vector_at(array, state.slots, shape.water_slot(site, water)); };
      before[site] = of(state.positions());
      after[site] =
          before[site] + (of(state.velocities()) + of(forces) * (kick * acceleration_unit / masses[site])) * drift;
    }
    for (std::size_t iteration = 0; iteration < 300; ++iteration) {
      const std::size_t i = iteration % 3;
      const std::size_t j = (i + 1) % 3;
      const Vector3 old_bond = before[i] - before[j];
      const Vector3 bond = after[i] - after[j];
      const double impulse =
          (lengths[i] * lengths[i] - bond.dot(bond)) / (2 * old_bond.dot(bond) * (1 / masses[i] + 1 / masses[j]));
      after[i] = after[i] + old_bond * (impulse / masses[i]);
      after[j] = after[j] - old_bond * (impulse / masses[j]);
    }
    for (std::size_t site = 0; site < 3; ++site) {
      put_at(state.positions(), state.slots, shape.water_slot(site, water), after[site]);
      put_at(state.velocities(), state.slots, shape.water_slot(site, water),
             (after[site] - before[site]) * (1 / drift));
    }
  }
}

}  // namespace

BoxCpuCode box_reference_code() {
  return {[](const BoxView& box, const BoxPositions& at, const Coupling& coupling, double* forces,
             std::byte* /*workspace*/) {
            ReferencePairs pairs(box, at, forces);
            pairs.add_waters();
            pairs.add_solute(coupling);
          },
          [](const BoxView& box, const BoxPositions& at, std::byte* /*workspace*/) {
            return ReferencePairs(box, at, nullptr).add_waters();
          },
          [](const BoxView& box, const BoxPositions& at, const Coupling& coupling, std::byte* /*workspace*/) {
            return ReferencePairs(box, at, nullptr).add_solute(coupling);
          },
          shake_waters};
}

}  // namespace yoke::solvate::kernels
