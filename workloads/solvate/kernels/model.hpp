#pragma once

#include <algorithm>

#include "kernels/constants.hpp"
#include "kernels/declarations.hpp"

namespace yoke::solvate::kernels {

/// A checked task's view of the force field.
struct Model {
  constexpr Model(const Shape& sizes, const double* all_numbers, const std::uint32_t* all_members)
      : shape(sizes), layout(sizes), numbers(all_numbers), members(all_members) {}

  constexpr const double& of_atom(Layout::AtomColumn column, std::size_t atom) const {
    return numbers[layout.atoms.at(column, atom)];
  }
  constexpr const double& of_pair(Layout::PairColumn column, std::size_t atom, std::size_t other) const {
    return numbers[layout.pair(column, atom, other)];
  }
  /// The atoms come from any client, so they are clamped.
  constexpr std::size_t member(const Columns& terms, std::size_t slot, std::size_t term) const {
    return std::min(members[terms.at(slot, term)], shape.solute_atoms - 1);
  }

  constexpr double mass_of(std::size_t atom) const {
    if (atom < shape.solute_atoms) return of_atom(Layout::mass, atom);
    return (atom - shape.solute_atoms) % 3 == 0 ? tip3p::oxygen_mass : tip3p::hydrogen_mass;
  }

  Shape shape;
  Layout layout;
  const double* numbers;
  const std::uint32_t* members;
};

/// The spring that keeps the solute's centre of mass near the origin.
struct Tether {
  constexpr Tether(const Model& model, const double* positions) {
    for (std::size_t atom = 0; atom < model.shape.solute_atoms; ++atom) {
      const double own = model.of_atom(Layout::mass, atom);
      mass += own;
      for (std::size_t axis = 0; axis < 3; ++axis) centre[axis] += own * positions[axis * model.shape.places() + atom];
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
