#pragma once

// The cells of torsion space. A point belongs to the conformer whose centre is nearest, by the sum over the rotors of
// 1 - cos(difference).

#include "kernels/box/scalar_terms.hpp"

namespace yoke::solvate::kernels {

/// The solute's place in torsion space. `angles` is scratch memory for two numbers of each rotor.
class TorsionPoint {
 public:
  YOKE_ANYWHERE TorsionPoint(const BoxView& box, const double* positions, double* angles)
      : box_(box), positions_(positions), angles_(angles) {
    for (std::size_t rotor = 0; rotor < box.shape.system.rotors; ++rotor) {
      const scalar::Sites<4> at = sites_of(rotor);
      const Vector3 axis = at[2] - at[1];
      const Vector3 far = axis.cross(at[3] - at[2]);
      const double cosine = (at[1] - at[0]).cross(axis).dot(far);
      const double sine = std::sqrt(axis.dot(axis)) * (at[1] - at[0]).dot(far);
      const double inverse = scalar::inverse_sqrt(cosine * cosine + sine * sine);
      angles[2 * rotor] = cosine * inverse;
      angles[2 * rotor + 1] = sine * inverse;
    }
  }

  /// Returns the cell that holds the point. There must be at least one centre.
  YOKE_ANYWHERE std::uint32_t cell() const {
    return cell_of(nearest([](std::uint32_t /*cell*/) { return true; }).centre);
  }

  /// Adds the force of the wall around `cell`. The wall's energy is 0 within the cell, so samples in it are unbiased.
  YOKE_ANYWHERE void add_wall_forces(std::uint32_t cell, double* forces) const {
    constexpr double stiffness = 10;
    const Nearest own = nearest([cell](std::uint32_t other) { return other == cell; });
    const Nearest foreign = nearest([cell](std::uint32_t other) { return other != cell; });
    if (!(foreign.closeness > own.closeness)) return;
    // The energy is the stiffness times the squared excess, and the excess is a Fourier series in each angle.
    const double slope = 2 * stiffness * (foreign.closeness - own.closeness);
    for (std::size_t rotor = 0; rotor < box_.shape.system.rotors; ++rotor) {
      const auto coefficient = [&](std::size_t column) {
        if (column == 0) return 0.0;
        return slope * (centre(foreign.centre)[2 * rotor + column - 1] - centre(own.centre)[2 * rotor + column - 1]);
      };
      const scalar::BondedResult<4> result = scalar::evaluate_torsion(sites_of(rotor), 1, coefficient);
      for (std::size_t nth = 0; nth < 4; ++nth) add_at(forces, box_.slots(), atom_of(rotor, nth), result.forces[nth]);
    }
  }

 private:
  struct Nearest {
    std::size_t centre = 0;
    double closeness = -1e9;  ///< The sum of the cosines of the differences.
  };

  template <class IsWanted>
  YOKE_ANYWHERE Nearest nearest(IsWanted is_wanted) const {
    Nearest best;
    for (std::size_t index = 0; index < box_.shape.centres; ++index) {
      if (!is_wanted(cell_of(index))) continue;
      double closeness = 0;
      for (std::size_t row = 0; row < box_.layout.centres.rows; ++row) closeness += angles_[row] * centre(index)[row];
      if (closeness > best.closeness) best = {index, closeness};
    }
    return best;
  }

  constexpr const double* centre(std::size_t index) const {
    return box_.force_field.parameters + box_.layout.centres.at(index, 0);
  }
  constexpr std::uint32_t cell_of(std::size_t centre) const {
    return box_.force_field.term_atoms[box_.layout.centre_cells.at(0, centre)];
  }
  constexpr std::size_t atom_of(std::size_t rotor, std::size_t nth) const {
    return box_.force_field.term_atom(box_.force_field.layout.rotor_atoms, nth, rotor);
  }
  constexpr scalar::Sites<4> sites_of(std::size_t rotor) const {
    const auto at = [&](std::size_t nth) { return vector_at(positions_, box_.slots(), atom_of(rotor, nth)); };
    return {at(0), at(1), at(2), at(3)};
  }

  const BoxView& box_;
  const double* positions_;
  const double* angles_;
};

}  // namespace yoke::solvate::kernels
