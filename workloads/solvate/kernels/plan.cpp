#include "kernels/plan.hpp"

#include <fmt/format.h>

#include "kernels/dynamics.hpp"
#include "yoke/error.hpp"

namespace yoke::solvate::kernels {
namespace {

void check_size(std::string_view what, Extent given, std::size_t needed) {
  if (given.size == needed) return;
  throw InvalidArgument(fmt::format("the array of {} has {} elements, but needs {}", what, given.size, needed));
}

void check_model(const Shape& shape, Extent numbers, Extent members) {
  if (shape.solute_atoms == 0 || shape.solute_atoms > max_solute_atoms || shape.waters > max_waters ||
      std::max({shape.bonds, shape.angles, shape.torsions}) > max_terms || shape.harmonics > max_periodicity ||
      (shape.precision != Precision::single && shape.precision != Precision::full)) {
    throw InvalidArgument(
        fmt::format("a droplet of {} solute atoms and {} waters is out of range, or so are its terms or precision",
                    shape.solute_atoms, shape.waters));
  }
  check_size("numbers", numbers, Layout(shape).number_count());
  check_size("members", members, Layout(shape).member_count());
}

void check_move(const Move& move) {
  if (move.steps >= 1 && move.steps <= max_move_steps && move.purpose <= Purpose::quench) return;
  throw InvalidArgument(
      fmt::format("a move has {} steps; it needs from 1 to {}, and a known purpose", move.steps, max_move_steps));
}

Plan plan_for(const Shape& shape, double evaluations, std::size_t result_size) {
  return {.work = 25 * pairs_in(shape) * evaluations,
          .scratch_bytes = Dynamics::scratch_bytes(shape),
          .result_size = result_size};
}

}  // namespace

Plan plan_evaluate(Shape shape, Extent numbers, Extent members, Extent positions, Extent forces) {
  check_model(shape, numbers, members);
  check_size("positions", positions, shape.size());
  check_size("forces", forces, shape.size());
  return plan_for(shape, 1, 1);
}

Plan plan_move(Shape shape, Extent numbers, Extent members, Move move, Extent positions) {
  check_model(shape, numbers, members);
  check_move(move);
  check_size("positions", positions, shape.size());
  return plan_for(shape, move.steps + 1, Reply<Outcome>::size_for(shape));
}

Plan plan_step(Shape shape, Extent numbers, Extent members, Move move, std::uint32_t evaluation, Extent solute,
               Extent start, Extent flight) {
  check_model(shape, numbers, members);
  check_move(move);
  check_size("the solute's positions", solute, shape.in_vacuum().size());
  check_size("positions", start, shape.size());
  check_size("the flight", flight, Flight::size_for(shape));
  if (evaluation > move.steps) {
    throw InvalidArgument(fmt::format("a move of {} steps has no evaluation {}", move.steps, evaluation));
  }
  return plan_for(shape, 1, Reply<Tally>::size_for(shape));
}

}  // namespace yoke::solvate::kernels
