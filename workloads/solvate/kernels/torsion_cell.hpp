#pragma once

#include <cmath>

#include "kernels/force_field.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate::kernels {

/// The region of torsion space that belongs to one conformer.
///
/// Within it, every rotor is within `half_width` of the conformer's angle, and no other conformer is nearer by the sum
/// of the squared angles. Rejecting the moves that end outside keeps detailed balance, so a chain samples the Boltzmann
/// distribution within the cell exactly.
class TorsionCell {
 public:
  static constexpr double half_width = 60 * degree;
  /// Conformers whose rotors all agree this closely are duplicates. They lie in one energy well, so their cells overlap
  /// rather than cut that well in two.
  static constexpr double duplicate_angle = 30 * degree;

  /// Cells count from 1. Cell 0 is all of torsion space.
  constexpr TorsionCell(const ForceFieldView& force_field, std::uint32_t number)
      : force_field_(force_field), number_(number) {}

  /// Returns the number of angles that `contains` reads.
  constexpr std::size_t rotors() const { return number_ == 0 ? 0 : force_field_.shape.rotors; }

  /// Returns a rotor's dihedral angle at `positions`, which have the layout of the force field's shape.
  YOKE_ANYWHERE double angle_of(std::size_t rotor, const double* positions) const {
    const auto at = [&](std::size_t nth) {
      return vector_at(positions, force_field_.shape.slots(),
                       force_field_.term_atom(force_field_.layout.rotor_atoms, nth, rotor));
    };
    return dihedral(at(1) - at(0), at(2) - at(1), at(3) - at(2));
  }

  /// Tests the angles of all rotors. An angle that is not a number is outside.
  YOKE_ANYWHERE bool contains(const double* angles) const {
    if (number_ == 0) return true;
    if (!is_within(half_width, angles, number_)) return false;
    const double own_distance = squared_distance(angles, number_, INFINITY);
    for (std::size_t other = 1; other <= force_field_.shape.cells; ++other) {
      if (squared_distance(angles, other, own_distance) < own_distance && !is_duplicate_of(other)) return false;
    }
    return true;
  }

  YOKE_ANYWHERE bool is_duplicate_of(std::size_t other) const {
    return is_within(duplicate_angle, column(number_), other);
  }

 private:
  constexpr const double* column(std::size_t index) const {
    return force_field_.parameters + force_field_.layout.rotors.at(index, 0);
  }

  /// Returns the shortest turn of a rotor from the centre of `cell`, allowing for its symmetry.
  YOKE_ANYWHERE double turn(const double* angles, std::size_t cell, std::size_t rotor) const {
    return std::remainder(angles[rotor] - column(cell)[rotor], column(0)[rotor]);
  }

  YOKE_ANYWHERE bool is_within(double limit, const double* angles, std::size_t cell) const {
    std::size_t rotor = 0;
    while (rotor < rotors() && std::fabs(turn(angles, cell, rotor)) <= limit) ++rotor;
    return rotor == rotors();
  }

  /// The sum stops once it reaches `limit`, which for most cells takes few rotors.
  YOKE_ANYWHERE double squared_distance(const double* angles, std::size_t cell, double limit) const {
    double sum = 0;
    for (std::size_t rotor = 0; rotor < rotors() && sum < limit; ++rotor) {
      const double angle = turn(angles, cell, rotor);
      sum += angle * angle;
    }
    return sum;
  }

  const ForceFieldView& force_field_;
  std::uint32_t number_;
};

}  // namespace yoke::solvate::kernels
