#pragma once

// The kernels' plans. Each validates a task's arguments, and states its work and its memory needs.

#include "kernels/declarations.hpp"

namespace yoke::solvate::kernels {

/// Returns the number of atom pairs in one force evaluation, not counting the pairs within a water.
constexpr double pairs_in(const SystemShape& shape) {
  const auto atoms = static_cast<double>(shape.atoms());
  return atoms * (atoms - 1) / 2 - 3.0 * shape.waters;
}

// These throw `InvalidArgument` if an array has the wrong size, or a shape is out of range.
void check_size(std::string_view what, Extent given, std::size_t needed);
void check_shape(const SystemShape& shape);

Plan plan_evaluate(SystemShape shape, Extent parameters, Extent term_atoms, Extent positions, Extent forces);
Plan plan_move(SystemShape shape, Extent parameters, Extent term_atoms, Move move, Extent positions);
Plan plan_step(SystemShape shape, Extent parameters, Extent term_atoms, Move move, std::uint32_t evaluation,
               Extent solute, Extent start, Extent trajectory);

}  // namespace yoke::solvate::kernels
