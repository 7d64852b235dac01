// The definition of right: the formulas as they are printed, in double. Never optimised.

#include <cmath>

#include "kernels/job.hpp"
#include "kernels/motion.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate::kernels {
namespace {

class ReferenceTerms {
 public:
  ReferenceTerms(const Model& model, const double* positions, double* forces, Energy* energy)
      : model_(model), positions_(positions), forces_(forces), energy_(energy) {}

  void add_solute() const {
    const Layout& layout = model_.layout;
    for (std::size_t term = 0; term < layout.bonds.rows; ++term) {
      const auto atom = [&](std::size_t slot) { return model_.member(layout.bond_atoms, slot, term); };
      bond(Term::bond, atom(0), atom(1), number(layout.bonds, Layout::stiffness, term),
           number(layout.bonds, Layout::rest, term));
    }
    for (std::size_t term = 0; term < layout.angles.rows; ++term) {
      const auto atom = [&](std::size_t slot) { return model_.member(layout.angle_atoms, slot, term); };
      angle(Term::angle, atom(0), atom(1), atom(2), number(layout.angles, Layout::stiffness, term),
            number(layout.angles, Layout::rest, term));
    }
    for (std::size_t term = 0; term < layout.torsions.rows; ++term) torsion(term);
    for (std::size_t i = 0; i < model_.shape.solute_atoms; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const bool is_14 = model_.of_pair(Layout::pair_is_14, i, j) != 0;
        coulomb(is_14 ? Term::coulomb14 : Term::coulomb, i, j, model_.of_pair(Layout::pair_charges, i, j));
        lennard_jones(is_14 ? Term::lj14 : Term::lj, i, j, model_.of_pair(Layout::pair_repulsion, i, j),
                      model_.of_pair(Layout::pair_dispersion, i, j));
      }
    }
  }

  void add_water(std::size_t water) const {
    const Shape& shape = model_.shape;
    const auto place = [&](std::size_t site) { return shape.water_place(site, water); };
    const auto charge = [](std::size_t site) { return (site == 0 ? -2 : 1) * tip3p::hydrogen_charge; };
    bond(Term::water_bond, place(0), place(1), tip3p::bond_stiffness, tip3p::bond_length);
    bond(Term::water_bond, place(0), place(2), tip3p::bond_stiffness, tip3p::bond_length);
    angle(Term::water_angle, place(1), place(0), place(2), tip3p::angle_stiffness, tip3p::angle);
    wall(place(0));
    for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
      lennard_jones(Term::solute_water_lj, place(0), atom, model_.of_atom(Layout::repulsion, atom),
                    model_.of_atom(Layout::dispersion, atom));
      for (std::size_t site = 0; site < 3; ++site) {
        coulomb(Term::solute_water_coulomb, place(site), atom,
                coulomb_constant * charge(site) * model_.of_atom(Layout::charge, atom));
      }
    }
    for (std::size_t other = 0; other < water; ++other) {
      lennard_jones(Term::water_water_lj, place(0), shape.water_place(0, other), tip3p::repulsion, tip3p::dispersion);
      for (std::size_t pair = 0; pair < 9; ++pair) {
        coulomb(Term::water_water_coulomb, place(pair / 3), shape.water_place(pair % 3, other),
                coulomb_constant * charge(pair / 3) * charge(pair % 3));
      }
    }
  }

 private:
  double number(const Columns& table, std::size_t column, std::size_t row) const {
    return model_.numbers[table.at(column, row)];
  }
  Vector3 at(std::size_t place) const { return vector_at(positions_, model_.shape.places(), place); }
  void push(std::size_t place, const Vector3& force) const { add_at(forces_, model_.shape.places(), place, force); }
  void count(Term term, double energy) const {
    if (energy_) (*energy_)[term] += energy;
  }

  /// A term of the distance alone, and its derivative.
  void central(Term term, std::size_t i, std::size_t j, double energy, double slope) const {
    const Vector3 apart = at(i) - at(j);
    count(term, energy);
    push(i, apart * (-slope / length_of(apart)));
    push(j, apart * (slope / length_of(apart)));
  }

  void bond(Term term, std::size_t i, std::size_t j, double stiffness, double rest) const {
    const double stretch = length_of(at(i) - at(j)) - rest;
    central(term, i, j, stiffness * stretch * stretch, 2 * stiffness * stretch);
  }

  void coulomb(Term term, std::size_t i, std::size_t j, double charges) const {
    const double r = length_of(at(i) - at(j));
    central(term, i, j, charges / r, -charges / (r * r));
  }

  void lennard_jones(Term term, std::size_t i, std::size_t j, double repulsion, double dispersion) const {
    const double r = length_of(at(i) - at(j));
    const double outward = repulsion / std::pow(r, 12);
    const double inward = dispersion / std::pow(r, 6);
    central(term, i, j, outward - inward, (6 * inward - 12 * outward) / r);
  }

  void wall(std::size_t place) const {
    const double beyond = length_of(at(place)) - model_.shape.wall_radius;
    if (beyond <= 0) return;
    count(Term::wall, wall_stiffness * beyond * beyond);
    push(place, at(place) * (-2 * wall_stiffness * beyond / length_of(at(place))));
  }

  void angle(Term term, std::size_t i, std::size_t j, std::size_t k, double stiffness, double rest) const {
    const Vector3 first = at(i) - at(j);
    const Vector3 second = at(k) - at(j);
    const Vector3 normal = first.cross(second);
    const double bend = std::atan2(length_of(normal), first.dot(second)) - rest;
    count(term, stiffness * bend * bend);
    if (length_of(normal) == 0) return;
    const double scale = -2 * stiffness * bend / length_of(normal);
    const Vector3 on_first = first.cross(normal) * (scale / first.dot(first));
    const Vector3 on_second = normal.cross(second) * (scale / second.dot(second));
    push(i, on_first);
    push(k, on_second);
    push(j, (on_first + on_second) * -1);
  }

  void torsion(std::size_t term) const {
    const auto atom = [&](std::size_t slot) { return model_.member(model_.layout.torsion_atoms, slot, term); };
    const auto factor = [&](std::size_t column) { return number(model_.layout.torsions, column, term); };
    const Vector3 first = at(atom(1)) - at(atom(0));
    const Vector3 axis = at(atom(2)) - at(atom(1));
    const Vector3 last = at(atom(3)) - at(atom(2));
    const double phi = dihedral(first, axis, last);
    double slope = 0;
    count(Term::torsion, factor(0));
    for (unsigned n = 1; n <= model_.shape.harmonics; ++n) {
      count(Term::torsion, factor(Layout::cosine(n)) * std::cos(n * phi) + factor(Layout::sine(n)) * std::sin(n * phi));
      slope += n * (factor(Layout::sine(n)) * std::cos(n * phi) - factor(Layout::cosine(n)) * std::sin(n * phi));
    }
    const Vector3 near = first.cross(axis);
    const Vector3 far = axis.cross(last);
    if (length_of(near) == 0 || length_of(far) == 0) return;
    const Vector3 on_first = near * (slope * length_of(axis) / near.dot(near));
    const Vector3 on_last = far * (-slope * length_of(axis) / far.dot(far));
    const Vector3 shared = (on_last * last.dot(axis) - on_first * first.dot(axis)) * (1 / axis.dot(axis));
    push(atom(0), on_first);
    push(atom(1), shared - on_first);
    push(atom(2), (shared + on_last) * -1);
    push(atom(3), on_last);
  }

  const Model& model_;
  const double* positions_;
  double* forces_;
  Energy* energy_;
};

}  // namespace

CpuCode reference_code() {
  return {[](const Model& model, const double* positions, double* forces, Energy* energy) {
            ReferenceTerms(model, positions, forces, energy).add_solute();
          },
          [](const Model& model, const double* positions, double* forces, Energy* energy, std::byte* /*workspace*/) {
            const ReferenceTerms terms(model, positions, forces, energy);
            for (std::size_t water = 0; water < model.shape.waters; ++water) terms.add_water(water);
          },
          [](const Move& move, const Flight& flight, std::uint32_t evaluation, double* forces) {
            for (std::size_t index = 0; index < 3 * flight.places; ++index) {
              leap(move, flight, evaluation, index / flight.places, index % flight.places,
                   std::exchange(forces[index], 0));
            }
          }};
}

}  // namespace yoke::solvate::kernels
