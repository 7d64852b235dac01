#pragma once

#include <algorithm>

#include "kernels/constants.hpp"
#include "kernels/declarations.hpp"

namespace yoke::solvate::kernels {

/// Reads the force field from the two arrays that `TableLayout` describes. It owns neither array.
struct ForceFieldView {
  constexpr ForceFieldView(const SystemShape& sizes, const double* all_parameters, const std::uint32_t* all_term_atoms)
      : shape(sizes), layout(sizes), parameters(all_parameters), term_atoms(all_term_atoms) {}

  constexpr const double& of_atom(TableLayout::AtomColumn column, std::size_t atom) const {
    return parameters[layout.atoms.at(column, atom)];
  }
  constexpr const double& of_pair(TableLayout::PairColumn column, std::size_t atom, std::size_t other) const {
    return parameters[layout.pair(column, atom, other)];
  }
  /// Returns the `nth` atom of a bonded term. The index is clamped, since the array may come from an untrusted client.
  constexpr std::size_t term_atom(const ColumnTable& terms, std::size_t nth, std::size_t term) const {
    return std::min(term_atoms[terms.at(nth, term)], shape.solute_atoms - 1);
  }

  constexpr double mass_of(std::size_t atom) const {
    if (atom < shape.solute_atoms) return of_atom(TableLayout::mass, atom);
    return (atom - shape.solute_atoms) % 3 == 0 ? tip3p::oxygen_mass : tip3p::hydrogen_mass;
  }

  SystemShape shape;
  TableLayout layout;
  const double* parameters;
  const std::uint32_t* term_atoms;
};

/// The harmonic restraint that keeps the solute's centre of mass near the origin.
struct Tether {
  constexpr Tether(const ForceFieldView& force_field, const double* positions) {
    for (std::size_t atom = 0; atom < force_field.shape.solute_atoms; ++atom) {
      const double own = force_field.of_atom(TableLayout::mass, atom);
      mass += own;
      for (std::size_t axis = 0; axis < 3; ++axis)
        centre[axis] += own * positions[axis * force_field.shape.slots() + atom];
    }
    for (double& coordinate : centre) coordinate /= mass;
  }

  constexpr double energy() const {
    return tether_stiffness * (centre[0] * centre[0] + centre[1] * centre[1] + centre[2] * centre[2]);
  }
  constexpr double force_per_mass(std::size_t axis) const { return -2 * tether_stiffness * centre[axis] / mass; }

  Point centre{};
  double mass = 0;
};

}  // namespace yoke::solvate::kernels
