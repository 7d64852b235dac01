#pragma once

#include "kernels/declarations.hpp"

namespace yoke::solvate::kernels {

/// Pairs of atoms in one evaluation, leaving out those within a water.
constexpr double pairs_in(const Shape& shape) {
  const auto atoms = static_cast<double>(shape.atoms());
  return atoms * (atoms - 1) / 2 - 3.0 * shape.waters;
}

Plan plan_evaluate(Shape shape, Extent numbers, Extent members, Extent positions, Extent forces);
Plan plan_move(Shape shape, Extent numbers, Extent members, Move move, Extent positions);
Plan plan_step(Shape shape, Extent numbers, Extent members, Move move, std::uint32_t evaluation, Extent solute,
               Extent start, Extent flight);

}  // namespace yoke::solvate::kernels
