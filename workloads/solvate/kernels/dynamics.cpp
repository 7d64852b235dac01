#include "kernels/dynamics.hpp"

#include "kernels/motion.hpp"

namespace yoke::solvate::kernels {

std::size_t Dynamics::scratch_bytes(const Shape& shape) {
  return (shape.size() + Flight::size_for(shape)) * sizeof(double) + workspace_bytes(shape);
}

Dynamics::Dynamics(const CpuCode& code, const Model& model, std::byte* scratch)
    : code_(code),
      model_(model),
      forces_(reinterpret_cast<double*>(scratch), model.shape.size()),
      flight_{forces_.data() + forces_.size(), model.shape.places()},
      workspace_(reinterpret_cast<std::byte*>(flight_.numbers + Flight::size_for(model.shape))) {
  std::ranges::fill(forces_, 0);
}

void Dynamics::take_off(const Move& move, const double* start, const Flight& flight) const {
  for (std::size_t place = 0; place < flight.places; ++place) kernels::take_off(model_, move, start, flight, place);
}

void Dynamics::add_solute_forces(const double* positions, Tally* tally) const {
  code_.solute_forces(model_, positions, forces_.data(), tally ? &tally->energy : nullptr);
}

void Dynamics::add_water_forces(const double* positions, Tally* tally) const {
  if (model_.shape.waters == 0) return;
  code_.water_forces(model_, positions, forces_.data(), tally ? &tally->energy : nullptr, workspace_);
  const Tether tether(model_, positions);
  if (tally) tally->energy[Term::tether] += tether.energy();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double force_per_mass = tether.force_per_mass(axis);
    for (std::size_t atom = 0; atom < model_.shape.solute_atoms; ++atom) {
      forces_[axis * flight_.places + atom] += force_per_mass * model_.of_atom(Layout::mass, atom);
    }
  }
}

void Dynamics::leap(const Move& move, const Flight& flight, std::uint32_t evaluation, Tally* tally) const {
  if (!is_end(move, evaluation) && move.purpose != Purpose::quench) {
    code_.leap_all(move, flight, evaluation, forces_.data());
    return;
  }
  double kinetic = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t place = 0; place < flight.places; ++place) {
      const double force = std::exchange(forces_[axis * flight.places + place], 0);
      kinetic += kernels::leap(move, flight, evaluation, axis, place, force);
    }
  }
  if (tally) tally->kinetic += kinetic;
}

std::array<Tally, 2> Dynamics::fly(const Move& move, const Flight& flight,
                                   detail::FunctionRef<void()> before_step) const {
  std::array<Tally, 2> ends{};
  for (std::uint32_t evaluation = 0; evaluation <= move.steps; ++evaluation) {
    before_step();
    Tally* tally = is_end(move, evaluation) ? &ends[evaluation == 0 ? 0 : 1] : nullptr;
    add_solute_forces(flight.positions(evaluation), tally);
    add_water_forces(flight.positions(evaluation), tally);
    leap(move, flight, evaluation, tally);
  }
  return ends;
}

void run_on_cpu(const CpuCode& code, Team& team, const EvaluateJob& job) {
  const Dynamics dynamics(code, job.model, team.scratch().data());
  dynamics.add_solute_forces(job.positions, job.tally);
  dynamics.add_water_forces(job.positions, job.tally);
  std::ranges::copy(dynamics.forces(), job.forces);
}

void run_on_cpu(const CpuCode& code, Team& team, const MoveJob& job) {
  const Shape& shape = job.model.shape;
  const Dynamics dynamics(code, job.model, team.scratch().data());
  const Flight& flight = dynamics.own_flight();
  dynamics.take_off(job.move, job.positions, flight);
  const auto [start, end] = dynamics.fly(job.move, flight, [&team] { team.throw_if_cancelled(); });
  job.reply.head() = verdict_on(job.move, start, end);
  if (job.reply.head().is_accepted != 0) std::copy_n(flight.positions(job.move.steps), shape.size(), job.positions);
  for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
    copy_place(atom, job.positions, shape.places(), job.reply.solute(), shape.solute_places());
  }
}

void run_on_cpu(const CpuCode& code, Team& team, const StepJob& job) {
  const Shape& shape = job.model.shape;
  const Dynamics dynamics(code, job.model, team.scratch().data());
  if (job.evaluation == 0) dynamics.take_off(job.move, job.start, job.flight);
  double* positions = job.flight.positions(job.evaluation);
  for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
    copy_place(atom, job.solute, shape.solute_places(), positions, shape.places());
  }
  Tally* tally = is_end(job.move, job.evaluation) ? &job.reply.head() : nullptr;
  dynamics.add_water_forces(positions, tally);
  for (std::size_t atom = 0; atom < shape.solute_atoms; ++atom) {
    copy_place(atom, dynamics.forces().data(), shape.places(), job.reply.solute(), shape.solute_places());
  }
  dynamics.leap(job.move, job.flight, job.evaluation, tally);
}

}  // namespace yoke::solvate::kernels
