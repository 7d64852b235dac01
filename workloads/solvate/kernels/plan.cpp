#include "kernels/plan.hpp"

#include <fmt/format.h>

#include "kernels/dynamics.hpp"
#include "yoke/error.hpp"

namespace yoke::solvate::kernels {

void check_size(std::string_view what, Extent given, std::size_t needed) {
  if (given.size == needed) return;
  throw InvalidArgument(fmt::format("the array of {} has {} elements, but needs {}", what, given.size, needed));
}

void check_shape(const SystemShape& shape) {
  if (shape.solute_atoms == 0 || shape.solute_atoms > max_solute_atoms || shape.waters > max_waters ||
      std::max({shape.bonds, shape.angles, shape.torsions, shape.rotors}) > max_terms ||
      (shape.rotors == 0 && shape.cells > 0) || shape.harmonics > max_periodicity ||
      (shape.precision != Precision::single && shape.precision != Precision::full)) {
    throw InvalidArgument(
        fmt::format("a system of {} solute atoms and {} waters is out of range, or so are its terms or precision",
                    shape.solute_atoms, shape.waters));
  }
}

namespace {

void check_force_field(const SystemShape& shape, Extent parameters, Extent term_atoms) {
  check_shape(shape);
  check_size("numbers", parameters, TableLayout(shape).parameter_count());
  check_size("members", term_atoms, TableLayout(shape).term_atom_count());
}

void check_move(const SystemShape& shape, const Move& move) {
  if (move.cell > shape.cells) {
    throw InvalidArgument(fmt::format("a move is to end in cell {}, but there are only {}", move.cell, shape.cells));
  }
  if (move.steps >= 1 && move.steps <= max_move_steps && move.purpose <= MovePurpose::quench) return;
  throw InvalidArgument(
      fmt::format("a move has {} steps; it needs from 1 to {}, and a known purpose", move.steps, max_move_steps));
}

Plan plan_for(const SystemShape& shape, double evaluations, std::size_t result_size) {
  return {.work = 25 * pairs_in(shape) * evaluations,
          .scratch_bytes = Dynamics::scratch_bytes(shape),
          .result_size = result_size};
}

}  // namespace

Plan plan_evaluate(SystemShape shape, Extent parameters, Extent term_atoms, Extent positions, Extent forces) {
  check_force_field(shape, parameters, term_atoms);
  check_size("positions", positions, shape.size());
  check_size("forces", forces, shape.size());
  return plan_for(shape, 1, 1);
}

Plan plan_move(SystemShape shape, Extent parameters, Extent term_atoms, Move move, Extent positions) {
  check_force_field(shape, parameters, term_atoms);
  check_move(shape, move);
  check_size("positions", positions, shape.size());
  return plan_for(shape, move.steps + 1, Reply<MoveResult>::size_for(shape));
}

Plan plan_step(SystemShape shape, Extent parameters, Extent term_atoms, Move move, std::uint32_t evaluation,
               Extent solute, Extent start, Extent trajectory) {
  check_force_field(shape, parameters, term_atoms);
  check_move(shape, move);
  check_size("the solute's positions", solute, shape.in_vacuum().size());
  check_size("positions", start, shape.size());
  check_size("the flight", trajectory, TrajectoryState::size_for(shape));
  if (evaluation > move.steps) {
    throw InvalidArgument(fmt::format("a move of {} steps has no evaluation {}", move.steps, evaluation));
  }
  return plan_for(shape, 1, Reply<Energies>::size_for(shape));
}

}  // namespace yoke::solvate::kernels
