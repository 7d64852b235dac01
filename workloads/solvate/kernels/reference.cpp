// The reference back end, which the others are tested against. It has the textbook formulas in double precision, and is
// never optimised.

#include <cmath>

#include "kernels/backends.hpp"
#include "kernels/hybrid_monte_carlo.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate::kernels {
namespace {

/// Adds the force field's terms, one at a time, to the forces and the energy.
class ReferenceTerms {
 public:
  ReferenceTerms(const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy)
      : force_field_(force_field), positions_(positions), forces_(forces), energy_(energy) {}

  void add_solute() const {
    const TableLayout& layout = force_field_.layout;
    for (std::size_t term = 0; term < layout.bonds.rows; ++term) {
      const auto atom = [&](std::size_t nth) { return force_field_.term_atom(layout.bond_atoms, nth, term); };
      bond(Term::bond, atom(0), atom(1), parameter(layout.bonds, TableLayout::stiffness, term),
           parameter(layout.bonds, TableLayout::rest, term));
    }
    for (std::size_t term = 0; term < layout.angles.rows; ++term) {
      const auto atom = [&](std::size_t nth) { return force_field_.term_atom(layout.angle_atoms, nth, term); };
      angle(Term::angle, atom(0), atom(1), atom(2), parameter(layout.angles, TableLayout::stiffness, term),
            parameter(layout.angles, TableLayout::rest, term));
    }
    for (std::size_t term = 0; term < layout.torsions.rows; ++term) torsion(term);
    for (std::size_t i = 0; i < force_field_.shape.solute_atoms; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const bool is_14 = force_field_.of_pair(TableLayout::pair_is_14, i, j) != 0;
        coulomb(is_14 ? Term::coulomb14 : Term::coulomb, i, j, force_field_.of_pair(TableLayout::pair_charges, i, j));
        lennard_jones(is_14 ? Term::lj14 : Term::lj, i, j, force_field_.of_pair(TableLayout::pair_repulsion, i, j),
                      force_field_.of_pair(TableLayout::pair_dispersion, i, j));
      }
    }
  }

  void add_water(std::size_t water) const {
    const SystemShape& shape = force_field_.shape;
    const auto slot = [&](std::size_t site) { return shape.water_slot(site, water); };
    const auto charge = [](std::size_t site) { return (site == 0 ? -2 : 1) * tip3p::hydrogen_charge; };
    bond(Term::water_bond, slot(0), slot(1), tip3p::bond_stiffness, tip3p::bond_length);
    bond(Term::water_bond, slot(0), slot(2), tip3p::bond_stiffness, tip3p::bond_length);
    angle(Term::water_angle, slot(1), slot(0), slot(2), tip3p::angle_stiffness, tip3p::angle);
    wall(slot(0));
    for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
      lennard_jones(Term::solute_water_lj, slot(0), atom, force_field_.of_atom(TableLayout::repulsion, atom),
                    force_field_.of_atom(TableLayout::dispersion, atom));
      for (std::size_t site = 0; site < 3; ++site) {
        coulomb(Term::solute_water_coulomb, slot(site), atom,
                coulomb_constant * charge(site) * force_field_.of_atom(TableLayout::charge, atom));
      }
    }
    for (std::size_t other = 0; other < water; ++other) {
      lennard_jones(Term::water_water_lj, slot(0), shape.water_slot(0, other), tip3p::repulsion, tip3p::dispersion);
      for (std::size_t pair = 0; pair < 9; ++pair) {
        coulomb(Term::water_water_coulomb, slot(pair / 3), shape.water_slot(pair % 3, other),
                coulomb_constant * charge(pair / 3) * charge(pair % 3));
      }
    }
  }

 private:
  double parameter(const ColumnTable& table, std::size_t column, std::size_t row) const {
    return force_field_.parameters[table.at(column, row)];
  }
  Vector3 at(std::size_t slot) const { return vector_at(positions_, force_field_.shape.slots(), slot); }
  void add_force(std::size_t slot, const Vector3& force) const {
    add_at(forces_, force_field_.shape.slots(), slot, force);
  }
  void add_energy(Term term, double energy) const {
    if (energy_) (*energy_)[term] += energy;
  }

  /// Adds a term that depends only on the distance between two atoms. `slope` is its derivative by that distance.
  void add_central_term(Term term, std::size_t i, std::size_t j, double energy, double slope) const {
    const Vector3 apart = at(i) - at(j);
    add_energy(term, energy);
    add_force(i, apart * (-slope / length_of(apart)));
    add_force(j, apart * (slope / length_of(apart)));
  }

  void bond(Term term, std::size_t i, std::size_t j, double stiffness, double rest) const {
    const double stretch = length_of(at(i) - at(j)) - rest;
    add_central_term(term, i, j, stiffness * stretch * stretch, 2 * stiffness * stretch);
  }

  void coulomb(Term term, std::size_t i, std::size_t j, double charges) const {
    const double r = length_of(at(i) - at(j));
    add_central_term(term, i, j, charges / r, -charges / (r * r));
  }

  void lennard_jones(Term term, std::size_t i, std::size_t j, double repulsion, double dispersion) const {
    const double r = length_of(at(i) - at(j));
    const double repulsive = repulsion / std::pow(r, 12);
    const double attractive = dispersion / std::pow(r, 6);
    add_central_term(term, i, j, repulsive - attractive, (6 * attractive - 12 * repulsive) / r);
  }

  void wall(std::size_t slot) const {
    const double beyond = length_of(at(slot)) - force_field_.shape.wall_radius;
    if (beyond <= 0) return;
    add_energy(Term::wall, wall_stiffness * beyond * beyond);
    add_force(slot, at(slot) * (-2 * wall_stiffness * beyond / length_of(at(slot))));
  }

  void angle(Term term, std::size_t i, std::size_t j, std::size_t k, double stiffness, double rest) const {
    const Vector3 first = at(i) - at(j);
    const Vector3 second = at(k) - at(j);
    const Vector3 normal = first.cross(second);
    const double bend = std::atan2(length_of(normal), first.dot(second)) - rest;
    add_energy(term, stiffness * bend * bend);
    if (length_of(normal) == 0) return;
    const double scale = -2 * stiffness * bend / length_of(normal);
    const Vector3 on_first = first.cross(normal) * (scale / first.dot(first));
    const Vector3 on_second = normal.cross(second) * (scale / second.dot(second));
    add_force(i, on_first);
    add_force(k, on_second);
    add_force(j, (on_first + on_second) * -1);
  }

  void torsion(std::size_t term) const {
    const auto atom = [&](std::size_t nth) {
      return force_field_.term_atom(force_field_.layout.torsion_atoms, nth, term);
    };
    const auto factor = [&](std::size_t column) { return parameter(force_field_.layout.torsions, column, term); };
    const Vector3 first = at(atom(1)) - at(atom(0));
    const Vector3 axis = at(atom(2)) - at(atom(1));
    const Vector3 last = at(atom(3)) - at(atom(2));
    const double phi = dihedral(first, axis, last);
    double slope = 0;
    add_energy(Term::torsion, factor(0));
    for (unsigned n = 1; n <= force_field_.shape.harmonics; ++n) {
      add_energy(Term::torsion,
                 factor(TableLayout::cosine(n)) * std::cos(n * phi) + factor(TableLayout::sine(n)) * std::sin(n * phi));
      slope +=
          n * (factor(TableLayout::sine(n)) * std::cos(n * phi) - factor(TableLayout::cosine(n)) * std::sin(n * phi));
    }
    const Vector3 near = first.cross(axis);
    const Vector3 far = axis.cross(last);
    if (length_of(near) == 0 || length_of(far) == 0) return;
    const Vector3 on_first = near * (slope * length_of(axis) / near.dot(near));
    const Vector3 on_last = far * (-slope * length_of(axis) / far.dot(far));
    const Vector3 shared = (on_last * last.dot(axis) - on_first * first.dot(axis)) * (1 / axis.dot(axis));
    add_force(atom(0), on_first);
    add_force(atom(1), shared - on_first);
    add_force(atom(2), (shared + on_last) * -1);
    add_force(atom(3), on_last);
  }

  const ForceFieldView& force_field_;
  const double* positions_;
  double* forces_;
  Energy* energy_;
};

}  // namespace

CpuCode reference_code() {
  return {[](const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy) {
            ReferenceTerms(force_field, positions, forces, energy).add_solute();
          },
          [](const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy,
             std::byte* /*workspace*/) {
            const ReferenceTerms terms(force_field, positions, forces, energy);
            for (std::size_t water = 0; water < force_field.shape.waters; ++water) terms.add_water(water);
          },
          [](const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation, double* forces) {
            for (std::size_t index = 0; index < 3 * trajectory.slots; ++index) {
              kick_and_drift(move, trajectory, evaluation, index / trajectory.slots, index % trajectory.slots,
                             std::exchange(forces[index], 0));
            }
          },
          box_reference_code()};
}

}  // namespace yoke::solvate::kernels
