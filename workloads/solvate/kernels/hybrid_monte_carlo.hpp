#pragma once

// The parts of a hybrid Monte Carlo move: drawing velocities, the integrator's step and the Metropolis test. The CPU's
// kernels, the GPU's kernels and the host of a split run all use them.

#include <cmath>

#include "kernels/force_field.hpp"
#include "kernels/random.hpp"

namespace yoke::solvate::kernels {

/// Initialises one slot of `trajectory` with its position from `start` and a Maxwell-Boltzmann velocity.
YOKE_ANYWHERE inline void begin_trajectory(const ForceFieldView& force_field, const Move& move, const double* start,
                                           const TrajectoryState& trajectory, std::size_t slot) {
  const std::size_t atom = force_field.shape.atom_at(slot);
  const bool is_still =
      atom == SystemShape::no_atom || (move.holds_solute != 0 && atom < force_field.shape.solute_atoms);
  const double mobility = is_still ? 0 : acceleration_unit / force_field.mass_of(atom);
  const Point normal =
      is_still || move.purpose == MovePurpose::quench ? Point{} : normals(move, static_cast<std::uint32_t>(atom));
  const double spread = std::sqrt(move.thermal_energy * mobility);
  trajectory.mobilities()[slot] = mobility;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    trajectory.positions(0)[axis * trajectory.slots + slot] = start[axis * trajectory.slots + slot];
    trajectory.velocities()[axis * trajectory.slots + slot] = spread * normal[axis];
  }
}

constexpr bool is_first_or_last(const Move& move, std::uint32_t evaluation) {
  return evaluation == 0 || evaluation == move.steps;
}

/// Integrates one coordinate: the force updates its velocity, and the velocity gives its position for the next
/// evaluation. Returns its kinetic energy, which is valid only at the first and the last evaluation, because in between
/// the half kicks of two velocity Verlet steps are merged into one.
constexpr double kick_and_drift(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation,
                                std::size_t axis, std::size_t slot, double force) {
  constexpr double max_quench_step = 0.03;
  const std::size_t index = axis * trajectory.slots + slot;
  const double mobility = trajectory.mobilities()[slot];
  const double before = trajectory.velocities()[index];
  const double kick = (is_first_or_last(move, evaluation) ? move.time_step / 2 : move.time_step) * mobility * force;
  double after = before + kick;
  if (move.purpose == MovePurpose::quench) {
    const double limit = max_quench_step / move.time_step;
    after = std::max(-limit, std::min(before * kick < 0 ? kick : after, limit));
  }
  trajectory.velocities()[index] = after;
  trajectory.positions(evaluation + 1)[index] = trajectory.positions(evaluation)[index] + move.time_step * after;
  const double velocity = evaluation == 0 ? before : after;
  return mobility > 0 ? velocity * velocity / (2 * mobility) : 0;
}

/// Accepts or rejects a move from the energies at its two ends. Warm-ups and quenches have the simpler rules that
/// `MovePurpose` gives. Any move that ends outside its cell is rejected.
YOKE_ANYWHERE inline MoveResult metropolis_test(const Move& move, const Energies& start, const Energies& end,
                                                bool ends_in_cell) {
  const double rise = end.energy.total() - start.energy.total();
  const double change = rise + (end.kinetic - start.kinetic);
  const bool is_accepted = ends_in_cell && std::isfinite(change) &&
                           (move.purpose == MovePurpose::quench ? rise < 0
                            : move.purpose == MovePurpose::warm_up
                                ? std::fabs(change) < start.kinetic + move.thermal_energy
                                : uniforms(move, for_metropolis)[0] < std::exp(-change / move.thermal_energy));
  return {is_accepted ? end.energy : start.energy, change, is_accepted ? 1.0 : 0.0, ends_in_cell ? 0.0 : 1.0};
}

/// Copies one slot's x, y and z between two arrays, which may have different numbers of slots.
constexpr void copy_slot(std::size_t slot, const double* from, std::size_t from_slots, double* to,
                         std::size_t to_slots) {
  for (std::size_t axis = 0; axis < 3; ++axis) to[axis * to_slots + slot] = from[axis * from_slots + slot];
}

}  // namespace yoke::solvate::kernels
