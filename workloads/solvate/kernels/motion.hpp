#pragma once

// The rules of a move, which the cores, the GPU and the host of a split run all follow.

#include <cmath>

#include "kernels/model.hpp"
#include "kernels/random.hpp"

namespace yoke::solvate::kernels {

/// Puts one place of `flight` at `start`, with a velocity from Maxwell's distribution.
YOKE_ANYWHERE inline void take_off(const Model& model, const Move& move, const double* start, const Flight& flight,
                                   std::size_t place) {
  const std::size_t atom = model.shape.atom_at(place);
  const bool is_still = atom == Shape::no_atom || (move.holds_solute != 0 && atom < model.shape.solute_atoms);
  const double mobility = is_still ? 0 : acceleration_unit / model.mass_of(atom);
  const Point normal =
      is_still || move.purpose == Purpose::quench ? Point{} : normals(move, static_cast<std::uint32_t>(atom));
  const double spread = std::sqrt(move.thermal_energy * mobility);
  flight.mobilities()[place] = mobility;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    flight.positions(0)[axis * flight.places + place] = start[axis * flight.places + place];
    flight.velocities()[axis * flight.places + place] = spread * normal[axis];
  }
}

constexpr bool is_end(const Move& move, std::uint32_t evaluation) {
  return evaluation == 0 || evaluation == move.steps;
}

/// Applies an evaluation's force to one coordinate, and moves it on for the next. The half kicks of two steps are one,
/// so the kinetic energy that it returns holds only at the ends.
constexpr double leap(const Move& move, const Flight& flight, std::uint32_t evaluation, std::size_t axis,
                      std::size_t place, double force) {
  constexpr double longest_quench_step = 0.03;
  const std::size_t index = axis * flight.places + place;
  const double mobility = flight.mobilities()[place];
  const double before = flight.velocities()[index];
  const double kick = (is_end(move, evaluation) ? move.time_step / 2 : move.time_step) * mobility * force;
  double after = before + kick;
  if (move.purpose == Purpose::quench) {
    const double limit = longest_quench_step / move.time_step;
    after = std::max(-limit, std::min(before * kick < 0 ? kick : after, limit));
  }
  flight.velocities()[index] = after;
  flight.positions(evaluation + 1)[index] = flight.positions(evaluation)[index] + move.time_step * after;
  const double velocity = evaluation == 0 ? before : after;
  return mobility > 0 ? velocity * velocity / (2 * mobility) : 0;
}

YOKE_ANYWHERE inline Outcome verdict_on(const Move& move, const Tally& start, const Tally& end) {
  const double rise = end.energy.total() - start.energy.total();
  const double change = rise + (end.kinetic - start.kinetic);
  const bool is_accepted =
      std::isfinite(change) &&
      (move.purpose == Purpose::quench ? rise < 0
       : move.purpose == Purpose::warm ? std::fabs(change) < start.kinetic + move.thermal_energy
                                       : uniforms(move, for_verdict)[0] < std::exp(-change / move.thermal_energy));
  return {is_accepted ? end.energy : start.energy, change, is_accepted ? 1.0 : 0.0};
}

/// Copies one of the solute's places between arrays with those numbers of places.
constexpr void copy_place(std::size_t place, const double* from, std::size_t from_places, double* to,
                          std::size_t to_places) {
  for (std::size_t axis = 0; axis < 3; ++axis) to[axis * to_places + place] = from[axis * from_places + place];
}

}  // namespace yoke::solvate::kernels
