#include "kernels/dynamics.hpp"

#include <vector>

#include "kernels/hybrid_monte_carlo.hpp"
#include "kernels/torsion_cell.hpp"

namespace yoke::solvate::kernels {

std::size_t Dynamics::scratch_bytes(const SystemShape& shape) {
  return (shape.size() + TrajectoryState::size_for(shape)) * sizeof(double) + workspace_bytes(shape);
}

Dynamics::Dynamics(const CpuCode& code, const ForceFieldView& force_field, std::byte* scratch)
    : code_(code),
      force_field_(force_field),
      forces_(reinterpret_cast<double*>(scratch), force_field.shape.size()),
      trajectory_{forces_.data() + forces_.size(), force_field.shape.slots()},
      workspace_(reinterpret_cast<std::byte*>(trajectory_.data + TrajectoryState::size_for(force_field.shape))) {
  std::ranges::fill(forces_, 0);
}

void Dynamics::begin_trajectory(const Move& move, const double* start, const TrajectoryState& trajectory) const {
  for (std::size_t slot = 0; slot < trajectory.slots; ++slot)
    kernels::begin_trajectory(force_field_, move, start, trajectory, slot);
}

void Dynamics::add_solute_forces(const double* positions, Energies* energies) const {
  code_.solute_forces(force_field_, positions, forces_.data(), energies ? &energies->energy : nullptr);
}

void Dynamics::add_water_forces(const double* positions, Energies* energies) const {
  if (force_field_.shape.waters == 0) return;
  code_.water_forces(force_field_, positions, forces_.data(), energies ? &energies->energy : nullptr, workspace_);
  const Tether tether(force_field_, positions);
  if (energies) energies->energy[Term::tether] += tether.energy();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double force_per_mass = tether.force_per_mass(axis);
    for (std::size_t atom = 0; atom < force_field_.shape.solute_atoms; ++atom) {
      forces_[axis * trajectory_.slots + atom] += force_per_mass * force_field_.of_atom(TableLayout::mass, atom);
    }
  }
}

void Dynamics::kick_and_drift(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation,
                              Energies* energies) const {
  if (!is_first_or_last(move, evaluation) && move.purpose != MovePurpose::quench) {
    code_.kick_and_drift_all(move, trajectory, evaluation, forces_.data());
    return;
  }
  double kinetic = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t slot = 0; slot < trajectory.slots; ++slot) {
      const double force = std::exchange(forces_[axis * trajectory.slots + slot], 0);
      kinetic += kernels::kick_and_drift(move, trajectory, evaluation, axis, slot, force);
    }
  }
  if (energies) energies->kinetic += kinetic;
}

std::array<Energies, 2> Dynamics::run_trajectory(const Move& move, const TrajectoryState& trajectory,
                                                 detail::FunctionRef<void()> before_step) const {
  std::array<Energies, 2> ends{};
  for (std::uint32_t evaluation = 0; evaluation <= move.steps; ++evaluation) {
    before_step();
    Energies* energies = is_first_or_last(move, evaluation) ? &ends[evaluation == 0 ? 0 : 1] : nullptr;
    add_solute_forces(trajectory.positions(evaluation), energies);
    add_water_forces(trajectory.positions(evaluation), energies);
    kick_and_drift(move, trajectory, evaluation, energies);
  }
  return ends;
}

bool Dynamics::ends_in_cell(const Move& move, const TrajectoryState& trajectory) const {
  const TorsionCell cell(force_field_, move.cell);
  std::vector<double> angles(cell.rotors());
  for (std::size_t rotor = 0; rotor < angles.size(); ++rotor) {
    angles[rotor] = cell.angle_of(rotor, trajectory.positions(move.steps));
  }
  return cell.contains(angles.data());
}

void run_on_cpu(const CpuCode& code, Team& team, const EvaluateArgs& args) {
  const Dynamics dynamics(code, args.force_field, team.scratch().data());
  dynamics.add_solute_forces(args.positions, args.energies);
  dynamics.add_water_forces(args.positions, args.energies);
  std::ranges::copy(dynamics.forces(), args.forces);
}

void run_on_cpu(const CpuCode& code, Team& team, const MoveArgs& args) {
  const SystemShape& shape = args.force_field.shape;
  const Dynamics dynamics(code, args.force_field, team.scratch().data());
  const TrajectoryState& trajectory = dynamics.own_trajectory();
  dynamics.begin_trajectory(args.move, args.positions, trajectory);
  const auto [start, end] = dynamics.run_trajectory(args.move, trajectory, [&team] { team.throw_if_cancelled(); });
  args.reply.head() = metropolis_test(args.move, start, end, dynamics.ends_in_cell(args.move, trajectory));
  if (args.reply.head().is_accepted != 0)
    std::copy_n(trajectory.positions(args.move.steps), shape.size(), args.positions);
  for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
    copy_slot(atom, args.positions, shape.slots(), args.reply.solute(), shape.solute_slots());
  }
}

void run_on_cpu(const CpuCode& code, Team& team, const StepArgs& args) {
  const SystemShape& shape = args.force_field.shape;
  const Dynamics dynamics(code, args.force_field, team.scratch().data());
  if (args.evaluation == 0) dynamics.begin_trajectory(args.move, args.start, args.trajectory);
  double* positions = args.trajectory.positions(args.evaluation);
  for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
    copy_slot(atom, args.solute, shape.solute_slots(), positions, shape.slots());
  }
  Energies* energies = is_first_or_last(args.move, args.evaluation) ? &args.reply.head() : nullptr;
  dynamics.add_water_forces(positions, energies);
  for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
    copy_slot(atom, dynamics.forces().data(), shape.slots(), args.reply.solute(), shape.solute_slots());
  }
  dynamics.kick_and_drift(args.move, args.trajectory, args.evaluation, energies);
}

}  // namespace yoke::solvate::kernels
